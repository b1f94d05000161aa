// Numbered boards of TriPeaks and Golf for a web page: deal, play, and ask for a hint.
// A game is a plain object that is never changed, so undo is keeping the one before.

const RANKS = "A23456789TJQK", DRAW = "d";
const spots = (count, make) => Array.from({ length: count }, (_, spot) => make(spot));

// The first of the two cards on each of the top 18.
const ON_PEAKS = [3, 5, 7, 9, 10, 12, 13, 15, 16, 18, 19, 20, 21, 22, 23, 24, 25, 26];

// A tableau is told by the sum of its spots' weights.
export const TRIPEAKS = {
  coveredBy: spots(28, (spot) => (spot < 18 ? [ON_PEAKS[spot], ON_PEAKS[spot] + 1] : [])),
  weights: spots(28, (spot) => 2 ** spot),
  wrap: true,
  queensOnKings: true,
};
export const GOLF = {
  coveredBy: spots(35, (spot) => (spot < 28 ? [spot + 7] : [])),
  weights: spots(35, (spot) => 6 ** (spot % 7)),
  wrap: false,
  queensOnKings: true,
};

function mix(z) {
  z = BigInt.asUintN(64, (z ^ (z >> 30n)) * 0xbf58476d1ce4e5b9n);
  z = BigInt.asUintN(64, (z ^ (z >> 27n)) * 0x94d049bb133111ebn);
  return z ^ (z >> 31n);
}

export function deal(rules, number, redeals) {
  if (redeals === undefined) throw new Error("deal needs the board's redeals, from a catalogue");
  const deck = [...RANKS].flatMap((rank) => [..."CDHS"].map((suit) => rank + suit));
  let state = mix(BigInt.asUintN(64, mix(BigInt(number)) + BigInt(redeals)));
  for (let i = deck.length - 1; i > 0; i--) {
    state = BigInt.asUintN(64, state + 0x9e3779b97f4a7c15n);
    const j = Number(mix(state) % BigInt(i + 1));
    [deck[i], deck[j]] = [deck[j], deck[i]];
  }
  const size = rules.coveredBy.length;
  return { rules, tableau: deck.slice(0, size), waste: deck[size], stock: deck.slice(size + 1), moves: [] };
}

const rankOf = (card) => RANKS.indexOf(card[0]);

function fits(rules, waste, rank) {
  if (waste === 12 && !rules.queensOnKings) return false;
  const gap = Math.abs(waste - rank);
  return gap === 1 || (rules.wrap && gap === 12);
}

export function isOpen({ rules, tableau }, spot) {
  return tableau[spot] !== null && rules.coveredBy[spot].every((above) => tableau[above] === null);
}

const isCleared = (game) => game.tableau.every((card) => card === null);

export function legalMoves(game) {
  const takes = game.tableau.filter(
    (card, spot) => isOpen(game, spot) && fits(game.rules, rankOf(game.waste), rankOf(card)));
  return game.stock.length && !isCleared(game) ? [...takes, DRAW] : takes;
}

export function status(game) {
  return isCleared(game) ? "won" : legalMoves(game).length ? "playing" : "lost";
}

export function play(game, move) {
  if (!legalMoves(game).includes(move)) throw new Error(`${move} is not a legal move`);
  const moves = [...game.moves, move];
  if (move === DRAW) return { ...game, waste: game.stock[0], stock: game.stock.slice(1), moves };
  return { ...game, tableau: game.tableau.map((card) => (card === move ? null : card)), waste: move, moves };
}

// Tries every line that could win, so "no" is a proof. The hint need not be the quickest way.
export function solve(game) {
  const { rules, tableau } = game, stock = game.stock.map(rankOf);
  const ranks = tableau.map((card) => (card ? rankOf(card) : -1));
  const beneath = tableau.map((_, spot) => [...tableau.keys()].filter((s) => rules.coveredBy[s].includes(spot)));
  // How many cards lie on each spot, and -1 once it is empty.
  const covers = tableau.map((card, spot) => (card ? rules.coveredBy[spot].filter((s) => tableau[s]).length : -1));
  // For each waste rank, the spots whose cards go on it.
  const fitting = spots(13, (waste) => [...ranks.keys()].filter((s) => tableau[s] && fits(rules, waste, ranks[s])));
  // The fewest draws with which a tableau and a waste rank were lost. More draws cannot do better.
  const lostWith = new Map();

  function winningMove(left, waste, drawn) {
    const key = 13 * left + waste;
    if (lostWith.get(key) <= drawn) return null;
    for (const spot of fitting[waste]) {
      if (covers[spot] !== 0) continue;
      const rest = left - rules.weights[spot];
      covers[spot] = -1;
      for (const below of beneath[spot]) covers[below]--;
      if (rest === 0 || winningMove(rest, ranks[spot], drawn)) return tableau[spot];
      for (const below of beneath[spot]) covers[below]++;
      covers[spot] = 0;
    }
    if (drawn < stock.length && winningMove(left, stock[drawn], drawn + 1)) return DRAW;
    lostWith.set(key, drawn);
    return null;
  }

  const left = tableau.reduce((sum, card, spot) => sum + (card ? rules.weights[spot] : 0), 0);
  const hint = left ? winningMove(left, rankOf(game.waste), 0) : null;
  return { solvable: left === 0 || hint !== null, hint };
}
