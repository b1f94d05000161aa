// Ties each entry of the browser's history to its board, so that a reload or Back returns to it.
//
// A chosen board's id follows the # in the address. Today's board has none, so that a bookmark of
// it opens each new day's board. The entry's state remembers the board instead.

/** Return the text after the # of the address. */
export function wanted() {
  const text = location.hash.slice(1);
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Return the id of the board that was last open at this entry of the history, if there was one. */
export const remembered = () => history.state?.tripeaksBoard;

export function remember(board) {
  change(() => history.replaceState({ ...history.state, tripeaksBoard: board.id }, ""));
}

/** Add an entry for a board, unless the current one is already that board's. */
export function visit(board, { isToday }) {
  const hash = isToday ? "" : board.id;
  if (wanted() === hash && remembered() === board.id) return;
  const url = location.href.split("#")[0] + (hash && `#${encodeURIComponent(hash)}`);
  change(() => history.pushState({ tripeaksBoard: board.id }, "", url));
}

function change(action) {
  try {
    action();
  } catch {
    // Some frames, such as those of srcdoc, may not change their address. Play goes on without it.
  }
}
