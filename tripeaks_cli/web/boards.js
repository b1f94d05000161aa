// The boards that page.py wrote into the page, and the ways to find one.

import * as storage from "./storage.js";
import * as tripeaks from "./tripeaks.js";
import * as words from "./words.js";

const content = JSON.parse(document.getElementById("content").textContent);

// A deal has one character for each card. The two lists are in the order of the cards' codes.
const CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ*";
const CARDS = [..."A23456789TJQK"].flatMap((rank) => [..."CDHS"].map((suit) => rank + suit));
CARDS.push("WW");
// A win has one character for each move, which counts up from this code: a spot, or a draw.
const FIRST_MOVE_CODE = "0".charCodeAt(0);
const DRAW_CODE = 64;

const all = content.boards.map(([variantIndex, number, level, cards, par, win], index) => {
  const date = content.dates[index] ?? null;
  return { variant: content.games[variantIndex], number, level, cards, par, win, date };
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

/** Return the offered board that has this id, or any name that the page shows, if there is one. */
export function find(text) {
  const plain = (name) => name?.toLowerCase().replace(/[\s,.\u2019']/g, "");
  const typed = plain(text);
  const digits = typed.match(/^(?:#|board|level)?0*(\d+)(?:of\d+)?$/)?.[1];
  const boards = hasDates ? offered().reverse() : offered(); // "Dec 5" means the latest one.
  const names = (board) => [board.id, board.level, words.boardName(board), words.shortName(board)];
  if (hasDates && ["today", "todaysboard"].includes(typed)) return todays();
  return (
    boards.find((board) => board.id === text) ??
    boards.find((board) => names(board).some((name) => plain(name) === typed)) ??
    (hasLevels && typed.startsWith("level") ? offered()[digits - 1] : undefined) ??
    boards.find((board) => board.number === digits)
  );
}

export function todays() {
  const day = today();
  return all.find((board) => board.date === day);
}

/** Return the board to open if the player has not chosen one. */
export function usual() {
  const boards = offered();
  if (hasDates) return boards.at(-1);
  const unfinished = hasLevels ? undefined : storage.lastUnfinished(boards);
  return unfinished ?? boards.find((board) => storage.resultOf(board) !== "won") ?? boards[0];
}

export function after(board) {
  const boards = offered();
  return boards[boards.indexOf(board) + 1];
}

/** Return the run of daily wins, or the place of a level in its pack, or else "". */
export function progress(board) {
  if (!hasDates) return hasLevels ? `Level ${all.indexOf(board) + 1} of ${all.length}` : "";
  // The run is not broken while today's board can still be won.
  const breaks = (each) => storage.resultOf(each) !== "won" && each.date !== today();
  const boards = offered();
  const run = boards.slice(boards.findLastIndex(breaks) + 1);
  const wins = run.filter((each) => storage.resultOf(each) === "won").length;
  return wins ? `${words.counted(wins, "daily win")} in a row` : "";
}

export function dealLine(board) {
  return [...board.cards].map((character) => CARDS[CHARACTERS.indexOf(character)]).join(" ");
}

export function newGame(board) {
  return tripeaks.fromDeal(tripeaks.rulesOf(board.variant.entry), dealLine(board));
}

/** Return the moves of the win that the page holds for a board, if it holds one. */
export function provedWin(board) {
  if (!board.win) return null;
  const move = (code) => (code === DRAW_CODE ? "d" : `@${code}`);
  const moves = [...board.win].map((character) => move(character.charCodeAt(0) - FIRST_MOVE_CODE));
  return moves.reduce(tripeaks.play, newGame(board)).moves;
}
