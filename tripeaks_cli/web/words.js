// The sentences that depend on the game: names of cards and boards, what a move did, and the rules.

import * as tripeaks from "./tripeaks.js";

const RANK_NAMES = { A: "Ace", T: "10", J: "Jack", Q: "Queen", K: "King" };
const SUIT_NAMES = { C: "clubs", D: "diamonds", H: "hearts", S: "spades" };

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function cardName([rank, suit]) {
  return rank === "W" ? "Wild card" : `${RANK_NAMES[rank] ?? rank} of ${SUIT_NAMES[suit]}`;
}

// A formatter is slow to make, and a search for a typed name formats every date.
const DATE_FORMATS = {
  short: new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short" }),
  medium: new Intl.DateTimeFormat(undefined, { dateStyle: "medium" }),
  long: new Intl.DateTimeFormat(undefined, { dateStyle: "long" }),
};

export const dateName = (date, length) => DATE_FORMATS[length].format(new Date(`${date}T12:00`));

export function boardName({ date, level, number }) {
  if (date !== null) return dateName(date, "medium");
  if (level === null) return `Board ${number}`;
  return /^\d+$/.test(level) ? `Level ${level}` : level;
}

/** Return a board's name in the list of boards. */
export const shortName = (board) => (board.date ? dateName(board.date, "short") : board.id);

/** Name a board so that someone else can find it. */
export function fullName(board) {
  const name = board.date ?? board.level;
  return `${board.variant.title}, ${name === null ? "" : `${name}, `}board ${board.number}`;
}

export const pairLetter = (pair) => String.fromCharCode("A".charCodeAt(0) + (pair.index % 26));

const pairName = (pair) => `${pair.isPartner ? "Lock" : "Key"} ${pairLetter(pair)}`;

const fuseName = ({ fuse }) => `fuse with ${counted(fuse.left, fuse.on)} left`;

function faceName(card) {
  if (card.plus) return `Tile that adds ${counted(card.plus, "card")} to the stock`;
  if (card.pair) return pairName(card.pair);
  return card.faceUp ? cardName(card.card) : "Face-down card";
}

/** Describe an item of the module's `cards` for a screen reader. */
export function cardLabel(card) {
  const parts = [faceName(card)];
  if (card.rope) parts.push("roped");
  if (card.goal) parts.push("goal");
  if (card.tick) parts.push(`steps ${direction(card.tick)} with each ${card.tick.on}`);
  if (card.fuse) parts.push(fuseName(card));
  if (!card.open) parts.push("covered");
  if (card.move) parts.push(card.rope ? "can be cut" : "can be taken");
  return parts.join(", ");
}

/** Say where a card lies and what is under it. `cards` is the whole of the module's `cards`. */
export function cardPlace(card, cards, { spots, coveredBy }, isColumns) {
  const place = (value, values) => new Set(values.filter((other) => other <= value)).size;
  const row = isColumns ? spots : spots.filter((spot) => spot.y === card.y);
  const across = place(card.x, row.map((spot) => spot.x));
  const down = place(card.y, spots.map((spot) => spot.y));
  const isUnder = (other) =>
    isColumns ? other.x === card.x && other.y < card.y : coveredBy[other.spot].includes(card.spot);
  const under = cards.filter(isUnder).sort((one, other) => other.y - one.y).map(faceName);
  const where = isColumns ? `Column ${across}` : `Row ${down}, place ${across}`;
  return `${where}. ${under.length ? `Lies on: ${under.join(", ")}` : "Nothing is under it"}.`;
}

/** Tell a screen reader what has changed since the game `before`, and what can be played now. */
export function narration(game, before) {
  const cards = tripeaks.cards(game);
  const earlier = new Map(tripeaks.cards(before ?? game).map((card) => [card.spot, card]));
  const open = cards.filter((card) => card.open);
  const wasOpen = (card) => earlier.get(card.spot)?.open;
  const hasTicked = (card) => wasOpen(card) && earlier.get(card.spot).card !== card.card;
  const lists = {
    Uncovered: open.filter((card) => !wasOpen(card)).map(faceName),
    "Changed rank": open.filter(hasTicked).map((card) => `now ${faceName(card)}`),
    Burning: open.filter((card) => card.fuse).map((card) => `${faceName(card)}, ${fuseName(card)}`),
    "You can cut the rope of": open.filter((card) => card.move && card.rope).map(faceName),
  };
  const sentences = Object.entries(lists)
    .filter(([, names]) => names.length)
    .map(([title, names]) => `${title}: ${names.join(", ")}.`);
  const takes = open.filter((card) => card.move && !card.rope).map(faceName);
  return [...sentences, `You can take: ${takes.join(", ") || "nothing"}.`].join(" ");
}

const direction = (tick) => (tick.step > 0 ? "up" : "down");

/** Say why a card cannot be taken. */
export function refusal(card, game) {
  if (card.plus) return "This tile leaves by itself once it is uncovered.";
  if (card.pair) return "A key and its lock leave together once both are uncovered.";
  if (!card.open) return "That card is still covered.";
  if (game.waste === null) return "Nothing goes on an empty waste. Draw a card.";
  return `The ${cardName(card.card)} does not go on the ${cardName(game.waste)}.`;
}

const SPECIAL_RULES = {
  rope: () => "Play a roped card once to cut its rope. That uses up the top card of the waste.",
  plus: (entry) => `Once uncovered, a tile such as +${entry.count} adds that many stock cards.`,
  pair: () => "A key and the lock with the same letter leave together once both are uncovered.",
  tick: (entry) =>
    `An uncovered card with ${entry.step > 0 ? "an up" : "a down"} arrow steps ` +
    `${direction(entry)} one rank with each ${entry.on}.`,
  fuse: (entry) =>
    `Once a card with a fuse is uncovered, its number counts down with each ${entry.on}. ` +
    "Take that card before it reaches 0, or you lose.",
  goal: () => "You win as soon as every card with a star is gone.",
  streak: (entry) => `Every ${entry.count} takes in a row add a ${entry.gives} to the stock.`,
};

/** Return whether a game, given at its start, ever has a card to draw. */
export function hasStock({ rules, stock }) {
  return stock.length > 0 || rules.specials.some(({ kind }) => ["plus", "streak"].includes(kind));
}

function scoringRules({ chain, peaks, clear, stock_left: perStockCard }, canDraw) {
  const points = [0, 1, 2].map((earlier) => chain[0] + chain[1] * earlier).join(", ");
  const sentences = [`Cards taken in a row make a chain, and score ${points} and so on.`];
  if (canDraw) sentences.push("A draw ends the chain.");
  if (peaks.length) {
    sentences.push(`A peak is a card with nothing under it. Peaks add ${peaks.join(", then ")}.`);
  }
  if (clear) sentences.push(`A win adds ${counted(clear, "point")}.`);
  if (perStockCard && canDraw) {
    sentences.push(`Each card left in the stock after a win adds ${perStockCard}.`);
  }
  return sentences.join(" ");
}

/** Return the sentences of "How to play" for a game at its start. */
export function rules(start, par) {
  const { rules } = start;
  let kings = "Aces and Kings connect.";
  if (!rules.wrap) kings = "Aces and Kings do not connect.";
  if (!rules.queensOnKings) kings = "Nothing goes on a King.";
  const hasGoals = rules.specials.some((entry) => entry.kind === "goal");
  const sentences = [
    hasGoals ? "Dig down to the cards that have a star." : "Clear the table to win.",
    "Take an uncovered card that is one rank above or below the top card of " +
      `the waste. Suits do not matter. ${kings}`,
    "The cards that you can take have a gold ring. Click or tap one.",
    hasStock(start)
      ? "Click or tap the stock to draw a new card. You go through the stock only once."
      : "There is no stock to draw from, so plan ahead.",
    `You lose when no card can be taken${hasStock(start) ? " and the stock is empty" : ""}.`,
    scoringRules(rules.scoring, hasStock(start)),
  ];
  if (par !== null) sentences.push(`Par is the fewest moves that can win. Here it is ${par}.`);
  const hasWilds = rules.wilds || rules.spots.some((spot) => spot.wild);
  if (hasWilds || rules.specials.some((entry) => entry.gives === "wild")) {
    sentences.push("A wild card goes on any card, and any card goes on it.");
  }
  const specials = rules.specials.map((entry) => SPECIAL_RULES[entry.kind](entry));
  return [...sentences, ...new Set(specials)];
}
