// Deals, plays, scores and solves TriPeaks, Golf and any other game of the `tripeaks` toolkit.
// This is an ES module with no dependencies. docs/reference/web.md describes its exports.
//
// A game in play is a plain object that is never changed, so to undo a move, keep the game before.
// A card is text such as "7H". A move is a card, a card with its spot ("7H@12"), or "d" to draw.

const RANKS = "A23456789TJQK";
const DECK = [...RANKS].flatMap((rank) => [..."CDHS"].map((suit) => rank + suit));
const KING = 12;
const WILD_RANK = 13;
const WILD = "WW";
const TILE = "##";
const DRAW = "d";
const DRAW_SPOT = -1; // stands for a draw wherever a move is given as a spot

const range = (count) => [...Array(count).keys()];
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const rankOf = (card) => (card === WILD ? WILD_RANK : RANKS.indexOf(card[0]));

// --- Rules

const SCORINGS = {
  chain: { chain: [1, 1], peaks: [], clear: 50, stock_left: 0 },
  microsoft: { chain: [100, 200], peaks: [500, 1000, 5000], clear: 0, stock_left: 0 },
};

const DEFAULT_RULES = {
  wrap: true,
  queensOnKings: true,
  decks: 1,
  wilds: 0,
  firstWaste: "dealt",
  shuffle: "together",
  stock: null, // the rest of the deck
  scoring: "chain",
  specials: [],
  spots: [],
};

// Each kind of special card, with the values that its settings may have.
const KINDS = {
  rope: {},
  plus: { to: ["top", "bottom"] },
  pair: {},
  tick: { step: [1, -1], on: ["move", "draw"] },
  fuse: { on: ["move", "take"] },
  goal: {},
  streak: { gives: ["card", "wild"] },
};
const SPECIAL_KEYS = ["kind", "spots", "partners", "count", "step", "on", "to", "gives"];
const SCORING_KEYS = ["name", "chain", "peaks", "clear", "stock_left"];
const GAME_KEYS = [
  ...["name", "decks", "wilds", "first_waste", "shuffle", "stock", "stock_size", "wrap"],
  ...["queens_on_kings", "scoring", "card_size", "card_width", "card_height", "spots", "specials"],
];
const PACK_FORMATS = [1, 2, 3];

function requireKnown(what, value, known) {
  if (!known.includes(value)) {
    throw new Error(`this module does not know the ${what} ${JSON.stringify(value)}`);
  }
}

function requireKnownKeys(what, object, known) {
  for (const key of Object.keys(object)) requireKnown(what, key, known);
}

/** Return the rules for an entry of a pack's `games`, or the output of `tripeaks games --json`. */
export function rulesOf(entry) {
  requireKnownKeys("rule", entry, GAME_KEYS);
  const rules = {
    name: entry.name,
    wrap: entry.wrap,
    queensOnKings: entry.queens_on_kings,
    decks: entry.decks,
    wilds: entry.wilds,
    firstWaste: entry.first_waste,
    shuffle: entry.shuffle ?? "together",
    stock: entry.stock_size ?? entry.stock,
    scoring: entry.scoring,
    specials: entry.specials ?? [],
    coveredBy: entry.spots.map((spot) => spot.covered_by),
    spots: entry.spots.map((spot, index) => ({
      x: spot.x,
      y: spot.y,
      z: Number(spot.z ?? index),
      rotation: Number(spot.rotation ?? 0),
      faceUp: spot.face_up,
      wild: spot.wild,
    })),
  };
  tablesOf(rules); // This refuses a rule that is not known.
  return rules;
}

/** Return the rules for rows of cards. A card is 2 wide, and covers those that it overlaps. */
function rulesOfRows(name, rows, { faceUp, wrap }) {
  const places = rows.flatMap((xs, row) => xs.map((x) => ({ x, row })));
  const covers = (upper, lower) => upper.row === lower.row + 1 && Math.abs(upper.x - lower.x) < 2;
  const all = range(places.length);
  return {
    ...DEFAULT_RULES,
    name,
    wrap,
    coveredBy: places.map((lower) => all.filter((spot) => covers(places[spot], lower))),
    spots: places.map(({ x, row }, z) => ({ x, y: row, z, rotation: 0, faceUp, wild: false })),
  };
}

const sideBySide = (count, first) => range(count).map((index) => first + 2 * index);

export const TRIPEAKS = rulesOfRows(
  "tripeaks",
  [[3, 9, 15], [2, 4, 8, 10, 14, 16], sideBySide(9, 1), sideBySide(10, 0)],
  { faceUp: false, wrap: true },
);
export const GOLF = rulesOfRows(
  "golf",
  Array(5).fill(sideBySide(7, 0)),
  { faceUp: true, wrap: false },
);

const tablesByRules = new WeakMap();

/** Check the rules, and return the lookup tables that follow from them. The tables are cached. */
function tablesOf(rules) {
  if (!tablesByRules.has(rules)) {
    const complete = { ...DEFAULT_RULES, ...rules };
    checkRules(complete);
    tablesByRules.set(rules, makeTables(complete));
  }
  return tablesByRules.get(rules);
}

function checkRules(rules) {
  if (!rules.coveredBy) throw new Error("these are not rules: make them with rulesOf");
  // A site may add keys of its own to the rules, but a misspelt rule must not be ignored.
  for (const key of ["stockSize", "stock_size", "queens_on_kings", "first_waste"]) {
    if (key in rules) requireKnown("rule", key, []);
  }
  requireKnown("shuffle", rules.shuffle, ["together", "deck-by-deck"]);
  requireKnown("first waste card", rules.firstWaste, ["dealt", "none", WILD, ...DECK]);
  if (typeof rules.scoring === "string") {
    requireKnown("scoring", rules.scoring, Object.keys(SCORINGS));
  } else {
    requireKnownKeys("scoring rule", rules.scoring, SCORING_KEYS);
  }
  for (const entry of rules.specials) {
    requireKnown("special card", entry.kind, Object.keys(KINDS));
    requireKnownKeys(`${entry.kind} setting`, entry, SPECIAL_KEYS);
    for (const [key, known] of Object.entries(KINDS[entry.kind])) {
      requireKnown(`${entry.kind} setting ${key} =`, entry[key], known);
    }
  }
}

function makeTables({ coveredBy, specials, scoring }) {
  const spots = range(coveredBy.length);
  const ofKind = (kind) => specials.filter((entry) => entry.kind === kind);

  // `at[kind][spot]` is the entry that gives a spot that kind of special card, if any does.
  const at = {};
  for (const kind of Object.keys(KINDS)) {
    const isAt = (spot) => (entry) => entry.spots?.includes(spot) || entry.partners?.includes(spot);
    at[kind] = spots.map((spot) => ofKind(kind).find(isAt(spot)));
  }
  const isTile = spots.map((spot) => Boolean(at.plus[spot] || at.pair[spot]));
  const covers = spots.map((spot) => spots.filter((other) => coveredBy[other].includes(spot)));

  // To win, the goals and all that bury them must go. The loop also visits the spots that it adds.
  const mustGo = new Set(spots.filter((spot) => at.goal[spot]));
  for (const spot of mustGo) coveredBy[spot].forEach((above) => mustGo.add(above));

  return {
    spots,
    at,
    isTile,
    covers,
    mustGo: mustGo.size ? [...mustGo] : spots,
    peaks: spots.filter((spot) => covers[spot].length === 0 && !isTile[spot]),
    plusSpots: spots.filter((spot) => at.plus[spot]),
    pairs: ofKind("pair"),
    streak: ofKind("streak")[0],
    hasSpecials: specials.length > 0,
    scoring: typeof scoring === "string" ? SCORINGS[scoring] : scoring,
  };
}

// --- Dealing

// The keys of a game before its first move, apart from its rules and its cards.
const UNPLAYED = {
  score: 0,
  chain: 0,
  longestChain: 0,
  beneath: [], // the cards under the waste card, from the bottom of the pile up
  wasteWasEmptied: false, // whether a cut has ever thrown the last waste card away
  ropes: [], // the spots whose ropes are not yet cut
  fuses: [], // for each spot, the moves left on its fuse, or null
  plusCards: [], // for each spot, the cards that its plus tile adds to the stock
  streakCards: [], // the cards that the streak has yet to add to the stock
};

/** Return the decks in their order before the shuffle. Each list is shuffled by itself. */
function unshuffled(rules) {
  const { decks, wilds, firstWaste, shuffle } = { ...DEFAULT_RULES, ...rules };
  const further = range(decks - 1).map(() => [...DECK]);
  const wildCards = Array(wilds).fill(WILD);
  const lists =
    shuffle === "deck-by-deck"
      ? [[...DECK, ...wildCards], ...further]
      : [[...DECK, ...further.flat(), ...wildCards]];
  if (lists[0].includes(firstWaste)) lists[0].splice(lists[0].indexOf(firstWaste), 1);
  return lists;
}

/** Return how many cards each part of a deal line has. The last two parts are the reserve. */
function sizesOf(rules) {
  const { at, spots, plusSpots, streak } = tablesOf(rules);
  const { firstWaste, stock } = { ...DEFAULT_RULES, ...rules };
  const sizes = {
    tableau: spots.length,
    waste: firstWaste === "none" ? 0 : 1,
    plus: sum(plusSpots.map((spot) => at.plus[spot].count)),
    streak: streak?.gives === "card" ? Math.floor(spots.length / streak.count) : 0,
  };
  const namedWaste = firstWaste === "dealt" ? 0 : sizes.waste;
  const spare = unshuffled(rules).flat().length + namedWaste - sum(Object.values(sizes));
  if (stock !== null && !(Number.isInteger(stock) && stock >= 0 && stock <= spare)) {
    throw new Error(`stock must be from 0 to ${spare}, not ${JSON.stringify(stock)}`);
  }
  return { ...sizes, stock: stock ?? spare };
}

/** The output function of the random number generator SplitMix64. */
function mix(z) {
  z = BigInt.asUintN(64, (z ^ (z >> 30n)) * 0xbf58476d1ce4e5b9n);
  z = BigInt.asUintN(64, (z ^ (z >> 27n)) * 0x94d049bb133111ebn);
  return z ^ (z >> 31n);
}

/** Return a new game of a numbered board. docs/reference/numbering.md specifies the shuffle. */
export function deal(rules, number, redeals) {
  if (redeals === undefined) throw new Error("deal needs the board's redeals, from a catalogue");
  const sizes = sizesOf(rules);
  const decks = unshuffled(rules);
  let rng = mix(BigInt.asUintN(64, mix(BigInt(number)) + BigInt(redeals)));
  for (const deck of decks) {
    for (let i = deck.length - 1; i > 0; i--) {
      rng = BigInt.asUintN(64, rng + 0x9e3779b97f4a7c15n);
      const j = Number(mix(rng) % BigInt(i + 1));
      [deck[i], deck[j]] = [deck[j], deck[i]];
    }
  }
  const line = decks.flat().map((card, index) => (rules.spots?.[index]?.wild ? WILD : card));
  if ([...DECK, WILD].includes(rules.firstWaste)) line.splice(sizes.tableau, 0, rules.firstWaste);
  return fromDeal(rules, line.slice(0, sum(Object.values(sizes))).join(" "));
}

/** Return a new game of a deal line, which is the text in the `deal` column of an export. */
export function fromDeal(rules, dealLine) {
  const { at, spots, isTile } = tablesOf(rules);
  const sizes = sizesOf(rules);
  const line = dealLine.trim().split(/\s+/);
  for (const card of line) requireKnown("card", card, [...DECK, WILD]);
  const needed = sum(Object.values(sizes));
  if (line.length !== needed) {
    throw new Error(
      `the deal has ${line.length} cards, but these rules deal ${needed}, ` +
        `with a stock of ${sizes.stock}`,
    );
  }
  const next = (count) => line.splice(0, count);
  const game = {
    rules,
    tableau: next(sizes.tableau).map((card, spot) => (isTile[spot] ? TILE : card)),
    waste: next(sizes.waste)[0] ?? null,
    stock: next(sizes.stock),
    moves: [],
    ...UNPLAYED,
    ropes: spots.filter((spot) => at.rope[spot]),
    fuses: spots.map((spot) => at.fuse[spot]?.count ?? null),
    plusCards: spots.map((spot) => next(at.plus[spot]?.count ?? 0)),
    streakCards: next(sizes.streak),
  };
  removeReadyTiles(game);
  return game;
}

/** Return a new game of the level with this name. `pack` is the parsed JSON of a level pack. */
export function fromPack(pack, name) {
  requireKnown("level pack format", pack.format_version, PACK_FORMATS);
  const level = pack.levels.find((each) => each.level === String(name));
  if (!level) throw new Error(`the pack has no level ${JSON.stringify(name)}`);
  return fromDeal(rulesOf(pack.games[level.game_index]), level.deal);
}

// --- Looking at a game

/** Return whether a card of rank `rank` may go on a waste card of rank `waste`. */
function ranksFit(rules, waste, rank) {
  if (waste === WILD_RANK || rank === WILD_RANK) return true;
  if (waste === KING && !rules.queensOnKings) return false;
  const gap = Math.abs(waste - rank);
  return gap === 1 || (rules.wrap && gap === KING);
}

function fits(game, card) {
  if (card === TILE) return false;
  if (game.waste === null) return !game.wasteWasEmptied;
  return ranksFit(game.rules, rankOf(game.waste), rankOf(card));
}

/** Return whether a spot has a card that nothing covers. */
export function isOpen({ rules, tableau }, spot) {
  return tableau[spot] !== null && rules.coveredBy[spot].every((above) => tableau[above] === null);
}

const openSpots = (game) => tablesOf(game.rules).spots.filter((spot) => isOpen(game, spot));

/** Return how many more cards must be cleared to win. */
export function cardsLeft({ rules, tableau }) {
  return tablesOf(rules).mustGo.filter((spot) => tableau[spot] !== null).length;
}

/** Return the legal moves as spots, with any draw last. */
function legalSpots(game) {
  if (cardsLeft(game) === 0 || game.fuses.includes(0)) return [];
  const takes = openSpots(game).filter((spot) => fits(game, game.tableau[spot]));
  return game.stock.length ? [...takes, DRAW_SPOT] : takes;
}

/** Return a move as `tripeaks` writes it. The spot is added wherever the card alone is unclear. */
function spell(game, spot) {
  if (spot === DRAW_SPOT) return DRAW;
  const card = game.tableau[spot];
  const alike = openSpots(game).filter((other) => game.tableau[other] === card);
  return alike.length > 1 || tablesOf(game.rules).hasSpecials ? `${card}@${spot}` : card;
}

/** Return the moves that `play` accepts. */
export function legalMoves(game) {
  return legalSpots(game).map((spot) => spell(game, spot));
}

/** Return "playing", "won" or "lost". */
export function status(game) {
  if (cardsLeft(game) === 0) return "won";
  return legalSpots(game).length ? "playing" : "lost";
}

/** Return all that a player can see of each card on the tableau, in the order of the spots. */
export function cards(game) {
  const { at, spots, pairs } = tablesOf(game.rules);
  const legal = legalSpots(game);
  const describe = (spot) => {
    const { x, y, z, rotation, faceUp: alwaysFaceUp } = game.rules.spots[spot];
    const open = isOpen(game, spot);
    const faceUp = open || alwaysFaceUp;
    const [tick, fuse, pair] = [at.tick[spot], at.fuse[spot], at.pair[spot]];
    return {
      ...{ spot, x, y, z, rotation, open, faceUp },
      card: faceUp ? game.tableau[spot] : null,
      move: legal.includes(spot) ? spell(game, spot) : null,
      rope: game.ropes.includes(spot),
      goal: Boolean(at.goal[spot]),
      tick: tick ? { step: tick.step, on: tick.on } : null,
      fuse: fuse ? { left: game.fuses[spot], on: fuse.on } : null,
      plus: at.plus[spot]?.count ?? null,
      pair: pair ? { index: pairs.indexOf(pair), isPartner: pair.partners.includes(spot) } : null,
    };
  };
  return spots.filter((spot) => game.tableau[spot] !== null).map(describe);
}

// --- Making a move

/** Return the game after a move. Throw an error if the move is not legal. */
export function play(game, move) {
  const isNamed = (spot) =>
    move === spell(game, spot) ||
    (spot !== DRAW_SPOT && [`@${spot}`, `${game.tableau[spot]}@${spot}`].includes(move));
  const spot = legalSpots(game).find(isNamed);
  if (spot === undefined) throw new Error(`${move} is not a legal move`);
  return { ...afterMove(game, spot), moves: [...game.moves, spell(game, spot)] };
}

/** Return the game after a legal move, without adding that move to `moves`. */
function afterMove(before, spot) {
  const { scoring, hasSpecials } = tablesOf(before.rules);
  // The functions below change this copy. Its other lists are shared, so they replace those lists.
  const game = { ...before, tableau: [...before.tableau] };
  let action = "take";
  if (spot === DRAW_SPOT) action = "draw";
  if (before.ropes.includes(spot)) action = "cut";
  ACTIONS[action](game, spot);
  if (hasSpecials) {
    for (const open of openSpots(before)) advanceTickAndFuse(game, open, action);
    if (action === "take") payStreak(game);
    removeReadyTiles(game);
  }
  if (cardsLeft(game) === 0) game.score += scoring.clear + scoring.stock_left * game.stock.length;
  return game;
}

const ACTIONS = {
  draw(game) {
    putOnWaste(game, game.stock[0]);
    game.stock = game.stock.slice(1);
    game.chain = 0;
  },

  take(game, spot) {
    const { scoring, peaks } = tablesOf(game.rules);
    const [first, step] = scoring.chain;
    game.score += first + step * game.chain;
    if (peaks.includes(spot)) {
      const peaksTaken = peaks.filter((peak) => game.tableau[peak] === null).length;
      game.score += scoring.peaks[peaksTaken] ?? 0;
    }
    putOnWaste(game, game.tableau[spot]);
    game.tableau[spot] = null;
    game.chain += 1;
    game.longestChain = Math.max(game.longestChain, game.chain);
  },

  cut(game, spot) {
    game.ropes = game.ropes.filter((roped) => roped !== spot);
    game.waste = game.beneath.at(-1) ?? null;
    game.beneath = game.beneath.slice(0, -1);
    game.wasteWasEmptied ||= game.waste === null;
  },
};

function putOnWaste(game, card) {
  if (game.waste !== null) game.beneath = [...game.beneath, game.waste];
  game.waste = card;
}

/** Advance the tick and the fuse at a spot that was open before the move. */
function advanceTickAndFuse(game, spot, action) {
  const { at } = tablesOf(game.rules);
  const card = game.tableau[spot];
  if (card === null) return;
  const responds = (entry) => entry && (entry.on === "move" || entry.on === action);
  if (responds(at.tick[spot]) && card !== WILD) {
    game.tableau[spot] = RANKS.at((rankOf(card) + at.tick[spot].step) % RANKS.length) + card[1];
  }
  if (responds(at.fuse[spot])) {
    game.fuses = game.fuses.map((left, other) => (other === spot ? left - 1 : left));
  }
}

function payStreak(game) {
  const { streak } = tablesOf(game.rules);
  if (!streak || game.chain % streak.count !== 0) return;
  game.stock = [streak.gives === "wild" ? WILD : game.streakCards[0], ...game.stock];
  game.streakCards = game.streakCards.slice(1);
}

/** Remove open plus tiles and open pairs, one at a time, until no tile can leave. */
function removeReadyTiles(game) {
  const { at, plusSpots, pairs } = tablesOf(game.rules);
  const open = (spot) => isOpen(game, spot);
  while (true) {
    const plus = plusSpots.find(open);
    const pair = pairs.find((entry) => entry.spots.some(open) && entry.partners.some(open));
    if (plus !== undefined) {
      const added = game.plusCards[plus];
      game.stock = at.plus[plus].to === "top" ? added.concat(game.stock) : game.stock.concat(added);
      game.tableau[plus] = null;
    } else if (pair) {
      const leaving = [pair.spots, pair.partners].map((side) => Math.min(...side.filter(open)));
      for (const spot of leaving) game.tableau[spot] = null;
    } else {
      return;
    }
  }
}

// --- Searching for a win
//
// Each search returns the spots of a win, or null, and stops early once `budget.left` is below 0.
// Two are depth first, and remember the positions that they have lost, so they can prove that there
// is no win. In a large game, a beam search goes first, because it finds most wins far sooner.

const DEFAULT_EFFORT = 3_000_000; // the most positions that a search may visit
const ALWAYS_DECIDED = 1_000_000; // A plain game with no more tableau numbers needs no bound.
const GENERAL_COST = 10; // A position takes about this many times as long in the general search.
const BEAM_SHARE = 1 / 3; // of the effort
const BEAM_WIDTHS = [32, 256, 2048, 16_384];
// The weights in the cost of a position, by which the beam search ranks it.
const PER_DRAW = 20;
const PER_OPENED_CARD = 6;
const PER_RANK_GONE = 10;
const BY_SPARE_NEIGHBOURS = [200, 37, 16, 4]; // for too few, and for 0, 1 and 2 to spare
const RANK_COUNT = WILD_RANK + 1;

/**
 * Search for a win. `solvable` is true or false if that is proved, or null if the effort ran out.
 * `moves` is a win, though not always the shortest, or is null if none was found.
 */
export function search(game, { effort } = {}) {
  const { weights, count } = tableauNumbering(game.rules);
  const isPlain = !tablesOf(game.rules).hasSpecials && Number.isSafeInteger(count * RANK_COUNT);
  const isSmall = isPlain && count <= ALWAYS_DECIDED;
  const budget = { left: effort ?? (isSmall ? Infinity : DEFAULT_EFFORT) };
  let spots = isPlain && !isSmall ? widerAndWiderBeams(game, weights, budget) : null;
  spots ??= isPlain ? plainSearch(game, weights, budget) : generalSearch(game, budget);
  if (!spots) return { solvable: budget.left < 0 ? null : false, moves: null };
  const moves = [];
  for (const spot of spots) {
    moves.push(spell(game, spot));
    game = afterMove(game, spot);
  }
  return { solvable: true, moves };
}

/** Return `solvable` as `search` does, and `hint`, which is the first move of a win or null. */
export function solve(game, options) {
  const { solvable, moves } = search(game, options);
  return { solvable, hint: moves?.[0] ?? null };
}

/**
 * Return a weight for each spot, such that each tableau has its own sum of weights below `count`.
 *
 * The spots are split into piles, in which each card covers the next. A pile can only be cleared
 * from the top, so the heights of the piles identify a tableau. They are the digits of its number.
 */
function tableauNumbering(rules) {
  const { spots, covers } = tablesOf(rules);
  const weights = spots.map(() => 0);
  const isFree = (spot) => weights[spot] === 0;
  const isTop = (spot) => isFree(spot) && !rules.coveredBy[spot].some(isFree);
  let count = 1;
  while (spots.some(isFree)) {
    let height = 0;
    for (let spot = spots.find(isTop); spot !== undefined; spot = covers[spot].find(isFree)) {
      weights[spot] = count;
      height += 1;
    }
    count *= height + 1;
  }
  return { weights, count };
}

/** Return a game without special cards as the numbers with which it is searched. */
function asNumbers(game, weights) {
  const { rules, tableau } = game;
  const { spots, covers } = tablesOf(rules);
  const held = spots.filter((spot) => tableau[spot] !== null);
  const ranks = tableau.map((card) => (card === null ? -1 : rankOf(card)));
  const stock = game.stock.map(rankOf);
  // For each waste rank, the spots whose cards go on it.
  const fitting = range(RANK_COUNT).map((waste) =>
    held.filter((spot) => ranksFit(rules, waste, ranks[spot])),
  );
  // For each spot, how many cards cover it, or -1 once the search has taken its card.
  const blockers = spots.map((spot) => held.filter((other) => covers[other].includes(spot)).length);
  const left = sum(held.map((spot) => weights[spot]));
  const waste = rankOf(game.waste ?? WILD); // Any card goes on an empty waste, as on a wild.
  return { covers, held, ranks, stock, fitting, blockers, left, waste };
}

/** Search a game without special cards. For speed, this changes one position in place. */
function plainSearch(game, weights, budget) {
  const { covers, ranks, stock, fitting, blockers, ...start } = asNumbers(game, weights);
  // The fewest draws with which a tableau and a waste rank were lost. More draws cannot do better.
  const lostWith = new Map();

  function win(left, waste, drawn) {
    if (left === 0) return [];
    const key = RANK_COUNT * left + waste;
    if (lostWith.get(key) <= drawn || --budget.left < 0) return null;
    for (const spot of fitting[waste]) {
      if (blockers[spot] !== 0) continue;
      blockers[spot] = -1;
      for (const below of covers[spot]) blockers[below] -= 1;
      const rest = win(left - weights[spot], ranks[spot], drawn);
      if (rest) return [spot, ...rest];
      for (const below of covers[spot]) blockers[below] += 1;
      blockers[spot] = 0;
    }
    const rest = drawn < stock.length && win(left, stock[drawn], drawn + 1);
    if (rest) return [DRAW_SPOT, ...rest];
    lostWith.set(key, drawn);
    return null;
  }

  return win(start.left, start.waste, 0);
}

function widerAndWiderBeams(game, weights, budget) {
  const numbers = asNumbers(game, weights);
  const reserved = budget.left * (1 - BEAM_SHARE);
  for (const width of BEAM_WIDTHS) {
    const positions = width * numbers.held.length;
    if (budget.left - positions < reserved) break;
    budget.left -= positions;
    const spots = beamSearch(numbers, weights, width);
    if (spots) return spots;
  }
  return null;
}

/** Search breadth first, keeping only the `width` most promising positions after each take. */
function beamSearch({ covers, held, ranks, stock, fitting, ...start }, weights, width) {
  const counts = range(RANK_COUNT).map((rank) => held.filter((s) => ranks[s] === rank).length);
  let layer = [{ ...start, counts, drawn: 0, opened: 0, parent: null }];

  function afterTake(parent, spot, drawn) {
    const [blockers, counts] = [parent.blockers.slice(), parent.counts.slice()];
    let opened = parent.opened;
    blockers[spot] = -1;
    for (const below of covers[spot]) if (--blockers[below] === 0) opened += 1;
    counts[ranks[spot]] -= 1;
    const left = parent.left - weights[spot];
    const cost = PER_DRAW * drawn - PER_OPENED_CARD * opened + unevenness(counts, ranks[spot]);
    return { left, waste: ranks[spot], drawn, blockers, counts, opened, cost, parent, spot };
  }

  while (layer.length && layer[0].left > 0) {
    const children = new Map(); // by tableau and waste rank, each with its fewest draws
    for (const parent of layer) {
      for (let drawn = parent.drawn; drawn <= stock.length; drawn++) {
        for (const spot of fitting[drawn === parent.drawn ? parent.waste : stock[drawn - 1]]) {
          const key = RANK_COUNT * (parent.left - weights[spot]) + ranks[spot];
          if (parent.blockers[spot] !== 0 || children.get(key)?.drawn <= drawn) continue;
          children.set(key, afterTake(parent, spot, drawn));
        }
      }
    }
    layer = [...children.values()].sort((one, other) => one.cost - other.cost).slice(0, width);
  }
  if (!layer.length) return null;
  const spots = [];
  for (let at = layer[0]; at.parent; at = at.parent) {
    spots.unshift(...Array(at.drawn - at.parent.drawn).fill(DRAW_SPOT), at.spot);
  }
  return spots;
}

/** Return a cost that is high if the ranks left are uneven, or have few cards to go on. */
function unevenness(counts, waste) {
  const supply = (rank) => counts[rank] + (rank === waste ? 1 : 0);
  let cost = 0;
  for (let rank = 0; rank <= KING; rank++) {
    const neighbours = supply((rank + 1) % RANKS.length) + supply((rank + KING) % RANKS.length);
    const spare = neighbours - counts[rank];
    if (counts[rank] === 0) cost += PER_RANK_GONE;
    else cost += counts[rank] ** 2 + (BY_SPARE_NEIGHBOURS[Math.max(spare + 1, 0)] ?? 0);
  }
  return cost;
}

/** Search any game, by making its moves as `play` does. */
function generalSearch(start, budget) {
  const lost = new Set();

  function win(game) {
    if (cardsLeft(game) === 0) return [];
    const key = keyOf(game);
    if (lost.has(key) || (budget.left -= GENERAL_COST) < 0) return null;
    for (const spot of legalSpots(game)) {
      const rest = win(afterMove(game, spot));
      if (rest) return [spot, ...rest];
    }
    lost.add(key);
    return null;
  }

  return win(start);
}

/** Return text that holds everything on which the rest of a game depends. Suits never matter. */
function keyOf(game) {
  const { streak } = tablesOf(game.rules);
  const ranksOf = (pile) => pile.map((card) => (card === null ? "-" : card[0])).join("");
  // Each cut uncovers one waste card, so the cards below those can never be played on again.
  const waste = [...game.beneath, game.waste].slice(-1 - game.ropes.length);
  const fuses = game.fuses.filter((left, spot) => left !== null && game.tableau[spot] !== null);
  const streakState = streak ? [game.chain % streak.count, game.streakCards.length] : [];
  const piles = [game.tableau, game.stock, waste].map(ranksOf);
  return [...piles, game.ropes, fuses, streakState].join("|");
}
