// The sentences that depend on the game: names of cards and boards, and the rules.

const RANK_NAMES = { A: "Ace", T: "10", J: "Jack", Q: "Queen", K: "King" };
const SUIT_NAMES = { C: "clubs", D: "diamonds", H: "hearts", S: "spades" };

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function cardName([rank, suit]) {
  return rank === "W" ? "Wild card" : `${RANK_NAMES[rank] ?? rank} of ${SUIT_NAMES[suit]}`;
}

export function dateName(date, options = { dateStyle: "medium" }) {
  return new Date(`${date}T12:00`).toLocaleDateString(undefined, options);
}

export function boardName({ date, level, number }) {
  if (date !== null) return dateName(date);
  if (level === null) return `Board ${number}`;
  return /^\d+$/.test(level) ? `Level ${level}` : level;
}

export const pairLetter = (pair) => String.fromCharCode("A".charCodeAt(0) + (pair.index % 26));

const pairName = (pair) => `${pair.isPartner ? "Lock" : "Key"} ${pairLetter(pair)}`;

/** Describe an item of the module's `cards` for a screen reader. */
export function cardLabel(card) {
  const parts = [];
  if (card.plus) parts.push(`Tile that adds ${counted(card.plus, "card")} to the stock`);
  else if (card.pair) parts.push(pairName(card.pair));
  else parts.push(card.faceUp ? cardName(card.card) : "Face-down card");
  if (card.rope) parts.push("roped");
  if (card.goal) parts.push("goal");
  if (card.tick) parts.push(`steps ${direction(card.tick)} with each ${card.tick.on}`);
  if (card.fuse) parts.push(`fuse with ${counted(card.fuse.left, card.fuse.on)} left`);
  if (!card.open) parts.push("covered");
  if (card.move) parts.push(card.rope ? "can be cut" : "can be taken");
  return parts.join(", ");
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

/** Return the sentences of "How to play" for a game at its start. */
export function rules({ rules, stock }) {
  let kings = "Aces and Kings connect.";
  if (!rules.wrap) kings = "Aces and Kings do not connect.";
  if (!rules.queensOnKings) kings = "Nothing goes on a King.";
  const hasGoals = rules.specials.some((entry) => entry.kind === "goal");
  const sentences = [
    hasGoals ? "Dig down to the cards that have a star." : "Clear the table to win.",
    "Take an uncovered card that is one rank above or below the top card of " +
      `the waste. Suits do not matter. ${kings}`,
    "The cards that you can take have a gold ring. Click or tap one.",
    stock.length
      ? "Click or tap the stock to draw a new card. You go through the stock only once."
      : "There is no stock to draw from, so plan ahead.",
  ];
  const { chain, clear } = rules.scoring;
  const points = [0, 1, 2].map((earlier) => chain[0] + chain[1] * earlier).join(", ");
  const bonus = clear ? ` A win adds ${counted(clear, "point")}.` : "";
  sentences.push(`Cards taken in a row make a chain, and score ${points} and so on.${bonus}`);
  const hasWilds = rules.wilds || rules.spots.some((spot) => spot.wild);
  if (hasWilds || rules.specials.some((entry) => entry.gives === "wild")) {
    sentences.push("A wild card goes on any card, and any card goes on it.");
  }
  const specials = rules.specials.map((entry) => SPECIAL_RULES[entry.kind](entry));
  return [...sentences, ...new Set(specials)];
}
