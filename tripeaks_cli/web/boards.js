// The boards that page.py wrote into the page, and the ways to find one.

import * as tripeaks from "./tripeaks.js";

const content = JSON.parse(document.getElementById("content").textContent);

// A deal has one character for each card. The two lists are in the order of the cards' codes.
const CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ*";
const CARDS = [..."A23456789TJQK"].flatMap((rank) => [..."CDHS"].map((suit) => rank + suit));
CARDS.push("WW");

const all = content.boards.map(([variantIndex, number, level, cards, par], index) => {
  const date = content.dates[index] ?? null;
  return { variant: content.games[variantIndex], number, level, cards, par, date };
});

export const hasDates = content.dates.length > 0;
export const hasLevels = all.some((board) => board.level !== null && board.level !== board.date);
if (hasDates) all.sort((one, other) => (one.date < other.date ? -1 : 1));

// A board's `id` follows the # in the address. Boards from several files may share a number or a
// name, and the later ones then get a suffix.
const timesUsed = new Map();
for (const board of all) {
  const name = board.date ?? board.level ?? board.number;
  const count = (timesUsed.get(name) ?? 0) + 1;
  timesUsed.set(name, count);
  board.id = count > 1 ? `${name}~${count}` : name;
}

/** Return the date by the player's own clock, as YYYY-MM-DD. */
export function today() {
  const now = new Date();
  return new Date(now - 60_000 * now.getTimezoneOffset()).toISOString().slice(0, 10);
}

/** Return the boards that may be played today, in order. */
export function offered() {
  const day = today();
  return hasDates ? all.filter((board) => board.date <= day) : all;
}

export const firstDate = all[0].date;

/** Return the offered board that has this id, level name or number, if there is one. */
export function find(text) {
  const boards = offered();
  const typed = text.trim().toLowerCase();
  const digits = typed.replace(/^(#|board\s*)/, "").replaceAll(",", "");
  return (
    boards.find((board) => board.id === text) ??
    boards.find((board) => [board.date, board.level?.toLowerCase()].includes(typed)) ??
    boards.find((board) => board.number === digits)
  );
}

export function dealLine(board) {
  return [...board.cards].map((character) => CARDS[CHARACTERS.indexOf(character)]).join(" ");
}

export function newGame(board) {
  return tripeaks.fromDeal(tripeaks.rulesOf(board.variant.entry), dealLine(board));
}
