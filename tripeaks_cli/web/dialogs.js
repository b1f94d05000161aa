// Fills in and shows the dialogs for the end of a game and for the rules.

import * as boards from "./boards.js";
import * as dom from "./dom.js";
import * as storage from "./storage.js";
import * as tripeaks from "./tripeaks.js";
import * as words from "./words.js";

let textToCopy = "";

/** Show the result of a finished game, whose id is `id`. */
export function showEnd(board, game, id, { canUndo }) {
  const { score, longestChain, moves, fuses } = game;
  const won = tripeaks.status(game) === "won";
  const cause = fuses.includes(0) ? "A fuse ran out" : "There are no more moves";
  const left = words.counted(tripeaks.cardsLeft(game), "card");
  const bests = storage.records(board);
  const record = (value, best, holder) =>
    holder === id && value === best ? "New best!" : `Best ${best.toLocaleString()}`;
  const note = won ? words.boardName(board) : `${cause}, with ${left} left.`;
  dom.setText("outcome", won ? "You won" : "You lost");
  dom.setText("outcome-note", note);
  dom.setText("outcome-progress", won ? boards.progress(board) : "");
  dom.setText("end-score", score.toLocaleString());
  dom.setText("best-score", record(score, bests.score, bests.scoreBy));
  dom.setText("end-chain", longestChain);
  dom.setText("best-chain", record(longestChain, bests.chain, bests.chainBy));
  dom.setText("end-moves", moves.length);
  dom.setText("par", board.par === null ? "No par" : `Par ${board.par}`);
  dom.setText("copy", "Copy");
  dom.byId("move-list").value = moves.join(" ");
  textToCopy = `${words.fullName(board)}\n${moves.join(" ")}`;
  dom.byId("end-undo").hidden = won || !canUndo;
  dom.byId("next").hidden = !boards.after(board);
  dom.byId("end-dialog").classList.toggle("won", won);
  dom.byId("end-dialog").showModal();
}

async function copyMoves() {
  try {
    await navigator.clipboard.writeText(textToCopy);
    dom.setText("copy", "Copied");
  } catch {
    // The browser forbids copying, so the player must do it.
    dom.byId("move-list").value = textToCopy;
    dom.byId("move-list").select();
    dom.setText("copy", "Selected");
  }
}

export function showHelp(board) {
  const start = boards.newGame(board);
  const sentences = words.rules(start, board.par);
  dom.byId("rules").replaceChildren(...sentences.map((text) => dom.element("li", text)));
  dom.byId("draw-key").hidden = !words.hasStock(start);
  const { score, chain } = storage.records(board);
  const records = `Your best score is ${score.toLocaleString()}, and longest chain ${chain}.`;
  dom.setText("records", records);
  dom.byId("records").hidden = chain === 0;
  dom.byId("help-dialog").showModal();
}

export function closeAll() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

dom.onClick("copy", copyMoves);
for (const button of document.querySelectorAll("dialog :is(.close, .cancel)")) {
  button.addEventListener("click", closeAll);
}
