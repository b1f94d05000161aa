// Keeps records and unfinished games on the device. Local storage may be unavailable, full or
// damaged, so every value that is read is checked, and every failure is ignored.

const PREFIX = "tripeaks:";
const MOST_GAMES = 30;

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

/** Return the best score and the longest chain that were reached under a board's rules. */
export function records(board) {
  const stored = read(`records:${board.variant.key}`);
  const count = (value) => (Number.isSafeInteger(value) && value > 0 ? value : 0);
  return { score: count(stored?.score), chain: count(stored?.chain) };
}

export function updateRecords(board, game) {
  const best = records(board);
  write(`records:${board.variant.key}`, {
    score: Math.max(best.score, game.score),
    chain: Math.max(best.chain, game.longestChain),
  });
}

// A game is stored under its rules and its cards, so it is still found if the page is rebuilt.
const keyOf = (board) => `${board.variant.key}:${board.cards}`;

/** Return the unfinished games, with the latest first. */
function unfinished() {
  const stored = read("games");
  return Array.isArray(stored) ? stored.filter((game) => Array.isArray(game?.moves)) : [];
}

export function savedMoves(board) {
  return unfinished().find((game) => game.key === keyOf(board))?.moves ?? [];
}

/** Keep the moves of an unfinished game. An empty list forgets the game. */
export function saveMoves(board, moves) {
  const others = unfinished().filter((game) => game.key !== keyOf(board));
  const games = moves.length ? [{ key: keyOf(board), moves }, ...others] : others;
  write("games", games.slice(0, MOST_GAMES));
}

/** Return the board that was last left unfinished, if it is one of `boards`. */
export function lastUnfinished(boards) {
  const [latest] = unfinished();
  return latest && boards.find((board) => keyOf(board) === latest.key);
}
