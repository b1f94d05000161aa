// Keeps records and games on the device. Local storage may be unavailable, full or damaged, so
// every value that is read is checked, and every failure is ignored. All the pages of a site and
// all their tabs share these keys:
//
//     records:RULES       the best score and the longest chain, and the games that hold them
//     board:RULES:CARDS   the latest game of a board, and whether the board was ever won
//     recent              the boards that were played most recently
//     games               the unfinished games of a page from release 2.1.0, which are only read

const PREFIX = "tripeaks:";
const MOST_RECENT = 200;

// What this page has written, for use while local storage cannot be.
const fallback = new Map();

function read(key) {
  try {
    return fallback.get(key) ?? JSON.parse(localStorage.getItem(PREFIX + key));
  } catch {
    return null;
  }
}

function write(key, value) {
  try {
    localStorage.setItem(PREFIX + key, JSON.stringify(value));
    fallback.delete(key);
  } catch {
    fallback.set(key, value);
  }
}

const count = (value) => (Number.isSafeInteger(value) && value > 0 ? value : 0);
const list = (value) => (Array.isArray(value) ? value : []);

// --- Records

/** Return the bests under a board's rules. `scoreBy` and `chainBy` are the ids of their games. */
export function records(board) {
  const { score, chain, scoreBy, chainBy } = read(`records:${board.variant.key}`) ?? {};
  return { score: count(score), chain: count(chain), scoreBy, chainBy };
}

export function updateRecords(board, game, id) {
  const best = records(board);
  const { score, longestChain: chain } = game;
  if (score > best.score) Object.assign(best, { score, scoreBy: id });
  if (chain > best.chain) Object.assign(best, { chain, chainBy: id });
  write(`records:${board.variant.key}`, best);
}

// --- Games

// A game is stored under its rules and its cards, so it is still found if the page is rebuilt.
const keyOf = (board) => `${board.variant.key}:${board.cards}`;

export const newId = () => Math.random().toString(36).slice(2);

/**
 * Return what is stored for a board, which may be a game with no moves.
 *
 * `revision` counts the saves, so that a tab can tell when another has moved on. `reported` lists
 * the endings of this game that the site has been told of.
 */
export function saved(board) {
  const key = keyOf(board);
  const stored = read(`board:${key}`) ?? list(read("games")).find((game) => game?.key === key);
  return {
    id: typeof stored?.id === "string" ? stored.id : newId(),
    revision: count(stored?.revision),
    moves: list(stored?.moves),
    isLost: stored?.isLost === true,
    wasWon: stored?.wasWon === true,
    isWon: stored?.isWon === true,
    reported: list(stored?.reported),
  };
}

export function save(board, entry) {
  const key = keyOf(board);
  write(`board:${key}`, entry);
  const others = list(read("recent")).filter((other) => other !== key);
  write("recent", [key, ...others].slice(0, MOST_RECENT));
}

export function isUnfinished(board) {
  const { moves, isWon, isLost } = saved(board);
  return moves.length > 0 && !isWon && !isLost;
}

/** Return "won" if a board was ever won, or else "lost", "unfinished" or null. */
export function resultOf(board) {
  const { wasWon, isLost, moves } = saved(board);
  if (wasWon) return "won";
  if (isLost) return "lost";
  return moves.length ? "unfinished" : null;
}

/** Return the one of `boards` that was last left unfinished, if there is one. */
export function lastUnfinished(boards) {
  const keys = [...list(read("recent")), ...list(read("games")).map((game) => game?.key)];
  const byKey = new Map(keys.length ? boards.map((board) => [keyOf(board), board]) : []);
  return keys.map((key) => byKey.get(key)).find((board) => board && isUnfinished(board));
}
