// Runs the module's search in a web worker, so that the page stays responsive.

import * as tripeaks from "./tripeaks.js";

const WORKER_SOURCE = `${document.getElementById("module").textContent}
onmessage = (event) => postMessage(tripeaks.search(event.data));`;
const WORKER_URL = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));
// Some hosts forbid workers. The page then searches by itself, but only for a moment.
const EFFORT_WITHOUT_WORKER = 300_000;

let worker = null; // kept between searches, because it is slow to start
let isSearching = false;
// The latest winning move list that was found, from the start of the game. While the player's moves
// match this list, hints come from it without a new search. Each new game has its own `rules`
// object, so comparing `rules` shows whether the list belongs to the current game.
let known = { rules: null, moves: [] };

/** Abandon the search in progress, if there is one. Its callback is never called. */
export function cancel() {
  if (!isSearching) return;
  worker.terminate();
  worker = null;
  isSearching = false;
}

/** Search for a win, and call `report` with the answer of the module's `search`. */
export function ask(game, report) {
  cancel();
  const follows = game.moves.every((move, index) => move === known.moves[index]);
  if (known.rules === game.rules && follows) {
    report({ solvable: true, moves: known.moves.slice(game.moves.length) });
    return;
  }
  const finish = (answer) => {
    isSearching = false;
    if (answer.solvable) known = { rules: game.rules, moves: [...game.moves, ...answer.moves] };
    report(answer);
  };
  const searchHere = () => finish(tripeaks.search(game, { effort: EFFORT_WITHOUT_WORKER }));
  try {
    worker ??= new Worker(WORKER_URL);
  } catch {
    searchHere();
    return;
  }
  const started = worker;
  worker.onmessage = (event) => worker === started && finish(event.data);
  worker.onerror = () => {
    if (worker !== started) return;
    cancel();
    searchHere();
  };
  isSearching = true;
  worker.postMessage(game);
}
