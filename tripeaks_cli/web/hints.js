// Runs the module's search in a web worker, so that the page stays responsive.

import * as tripeaks from "./tripeaks.js";

const WORKER_SOURCE = `${document.getElementById("module").textContent}
onmessage = ({ data }) => postMessage(tripeaks.search(data.game, data.options));`;
const WORKER_URL = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));
// Some hosts forbid workers. The page then searches by itself, but a large game only for a moment.
const EFFORT_WITHOUT_WORKER = 300_000;

let worker = null; // kept between searches, because it is slow to start
let isSearching = false;
let isSmall = false; // whether every search of this game ends quickly, and so needs no bound
// Winning move lists from the start of the game. While the player's moves match one, hints come
// from it without a new search.
let wins = [];

/** Begin a board. `win` is a move list that is known to win it, or null. */
export function setUp(variant, win) {
  cancel();
  isSmall = variant.isSmall;
  wins = win ? [win] : [];
}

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
  const followed = wins.find((win) => game.moves.every((move, index) => move === win[index]));
  if (followed) {
    report({ solvable: true, moves: followed.slice(game.moves.length) });
    return;
  }
  const finish = (answer) => {
    isSearching = false;
    if (answer.solvable) wins.push([...game.moves, ...answer.moves]);
    report(answer);
  };
  const options = (effortIfLarge) => ({ effort: isSmall ? Infinity : effortIfLarge });
  const searchHere = () => finish(tripeaks.search(game, options(EFFORT_WITHOUT_WORKER)));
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
  worker.postMessage({ game, options: options(undefined) });
}
