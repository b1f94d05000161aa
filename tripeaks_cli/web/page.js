// Runs the page: opens boards, makes the player's moves, and fills in the dialogs.

import * as boards from "./boards.js";
import * as hints from "./hints.js";
import * as storage from "./storage.js";
import * as table from "./table.js";
import * as tripeaks from "./tripeaks.js";
import * as words from "./words.js";

const ANNOUNCED_CHAIN = 4;
const BOARDS_LISTED = 24;
const END_DELAY = 450; // milliseconds, so that the last card is seen to land

const byId = (id) => document.getElementById(id);
const setText = (id, text) => (byId(id).textContent = text);
const say = (text) => setText("message", text);

let board = null;
let positions = []; // the game at its start and after each move
let earlierRecords = null; // the records as they were when this game began
let endTimer = 0;

const game = () => positions.at(-1);
const isPlaying = () => board !== null && tripeaks.status(game()) === "playing";
const canUndo = () => board !== null && board.variant.undo && positions.length > 1;

// --- Opening a board

/** Open a board, and replay any saved moves for as long as they are legal. */
function openBoard(chosen, moves = storage.savedMoves(chosen)) {
  board = chosen;
  positions = [boards.newGame(board)];
  try {
    for (const move of moves) positions.push(tripeaks.play(game(), move));
  } catch {
    // The saved game is damaged, so it goes on from its last legal move.
  }
  earlierRecords = storage.records(board);
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  document.title = `${board.variant.title}: ${words.boardName(board)}`;
  setText("title", board.variant.title);
  setText("choose", board.date === boards.today() ? "Today's board" : words.boardName(board));
  byId("undo").hidden = !board.variant.undo;
  table.setUp(board.variant, positions[0]);
  table.draw(game());
  afterChange();
  if (positions.length > 1) say("Your game goes on from where you left it.");
  else if (isPlaying()) say(openingAdvice());
}

function openingAdvice() {
  if (board.variant.entry.specials.length) return "This game has special cards. See How to play.";
  if (game().waste === null) return "Take any uncovered card to begin.";
  return "Take a card one rank above or below the waste card.";
}

/** Open a board that the player chose, and put it in the address. */
function goTo(chosen) {
  if (wantedInAddress() !== chosen.id) {
    history.pushState(null, "", `#${encodeURIComponent(chosen.id)}`);
  }
  openBoard(chosen);
}

function wantedInAddress() {
  const text = location.hash.slice(1);
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function openFromAddress() {
  const offered = boards.offered();
  if (offered.length === 0) {
    document.body.classList.add("waiting");
    say(`The first board opens on ${words.dateName(boards.firstDate, { dateStyle: "long" })}.`);
    return;
  }
  const wanted = wantedInAddress();
  const found = wanted ? boards.find(wanted) : undefined;
  const usual = boards.hasDates ? offered.at(-1) : (storage.lastUnfinished(offered) ?? offered[0]);
  openBoard(found ?? usual);
  if (wanted && !found) {
    say(`"${wanted}" is not available, so here is ${words.boardName(board)}.`);
  } else if (!wanted && boards.hasDates && board.date !== boards.today()) {
    say("There is no board for today, so here is the latest one.");
  }
}

// --- Playing

/** Update everything but the cards, after the position has changed. */
function afterChange() {
  hints.cancel();
  clearTimeout(endTimer);
  say("");
  byId("banner").replaceChildren();
  setText("cards-left", tripeaks.cardsLeft(game()));
  setText("chain", game().chain);
  setText("score", game().score.toLocaleString());
  byId("undo").disabled = !canUndo();
  byId("hint").hidden = byId("check").hidden = !isPlaying();
  byId("result").hidden = isPlaying();
  storage.saveMoves(board, isPlaying() ? game().moves : []);
  storage.updateRecords(board, game());
}

function makeMove(move) {
  const before = game();
  const hadFocus = byId("tableau").contains(document.activeElement);
  positions.push(tripeaks.play(before, move));
  table.drawMove(before, move, game());
  afterChange();
  if (game().chain > before.chain && game().chain >= ANNOUNCED_CHAIN) announceChain();
  const added = game().stock.length - before.stock.length + (move === "d" ? 1 : 0);
  if (added) say(`The stock gains ${words.counted(added, "card")}.`);
  else if (game().ropes.length < before.ropes.length) say("The rope is cut.");
  narrate();
  if (!isPlaying()) {
    endTimer = setTimeout(showEnd, END_DELAY);
    reportEnd();
  } else if (hadFocus) {
    focusNextMove();
  }
}

function focusNextMove() {
  table.buttonFor(game(), tripeaks.legalMoves(game())[0]).focus();
}

/** Tell a screen reader what the last move changed. */
function narrate() {
  const takes = tripeaks.cards(game()).filter((card) => card.move);
  const names = takes.map((card) => words.cardName(card.card)).join(", ");
  const chain = game().chain >= ANNOUNCED_CHAIN ? `Chain of ${game().chain}. ` : "";
  const waste = byId("waste").getAttribute("aria-label");
  setText("narration", `${chain}${waste}. You can take: ${names || "nothing"}.`);
}

function announceChain() {
  // A new element starts the animation afresh.
  const text = document.createElement("span");
  text.textContent = `Chain of ${game().chain}!`;
  byId("banner").replaceChildren(text);
}

function take(button) {
  if (!isPlaying()) return;
  const card = tripeaks.cards(game()).find(({ spot }) => spot === Number(button.dataset.spot));
  if (card.move) {
    makeMove(card.move);
  } else {
    table.shake(button);
    say(words.refusal(card, game()));
  }
}

function draw() {
  if (!isPlaying()) return;
  if (game().stock.length) makeMove("d");
  else say("The stock is empty.");
}

function undo() {
  if (!canUndo()) return;
  byId("end-dialog").close();
  positions.pop();
  table.draw(game());
  afterChange();
  narrate();
  if (document.activeElement === document.body || document.activeElement.disabled) focusNextMove();
}

/** Search from this position. Report a win through `onWin`, and anything else in words. */
function search(onWin) {
  if (!isPlaying()) return;
  say("Thinking\u2026");
  hints.ask(game(), ({ solvable, moves }) => {
    const advice = canUndo() ? "Undo some moves, or restart." : "Restart to try again.";
    if (solvable) onWin(moves[0]);
    else if (solvable === null) say("The search could not decide. Try again in a few moves.");
    else if (positions.length === 1) say("No, this board cannot be won.");
    else say(`No, it can no longer be won. ${advice}`);
  });
}

function hint() {
  search((move) => {
    const button = table.buttonFor(game(), move);
    button.classList.add("hinted");
    button.focus();
    if (move === "d") say("Hint: draw from the stock.");
    else say(`Hint: play the ${words.cardName(move)}.`);
  });
}

const check = () => search(() => say("Yes, it can still be won."));
const restart = () => openBoard(board, []);

// --- The dialogs

/** Let a site's own script hear of a finished game. `detail` is a row that `replay` can check. */
function reportEnd() {
  const { number, level, date, variant } = board;
  const moves = game().moves.join(" ");
  const detail = { game: variant.entry.name, number, level, date, moves };
  document.dispatchEvent(new CustomEvent("tripeaks:end", { detail }));
}

function nextBoard() {
  const offered = boards.offered();
  return offered[offered.indexOf(board) + 1];
}

function showEnd() {
  const { score, longestChain, moves, fuses } = game();
  const won = tripeaks.status(game()) === "won";
  const cause = fuses.includes(0) ? "A fuse ran out" : "There are no more moves";
  const left = words.counted(tripeaks.cardsLeft(game()), "card");
  const record = (value, best) => (value > best ? "New best!" : `Best ${best.toLocaleString()}`);
  setText("outcome", won ? "You won" : "You lost");
  setText("outcome-note", won ? words.boardName(board) : `${cause}, with ${left} left.`);
  setText("end-score", score.toLocaleString());
  setText("best-score", record(score, earlierRecords.score));
  setText("end-chain", longestChain);
  setText("best-chain", record(longestChain, earlierRecords.chain));
  setText("end-moves", moves.length);
  setText("par", board.par === null ? "No par" : `Par ${board.par}`);
  setText("copy", "Copy");
  byId("move-list").value = moves.join(" ");
  byId("end-undo").hidden = won || !canUndo();
  byId("next").hidden = !nextBoard();
  byId("end-dialog").classList.toggle("won", won);
  byId("end-dialog").showModal();
}

async function copyMoves() {
  byId("move-list").select();
  try {
    await navigator.clipboard.writeText(byId("move-list").value);
    setText("copy", "Copied");
  } catch {
    setText("copy", "Selected"); // The browser forbids copying, so the player must do it.
  }
}

function showBoards() {
  const offered = boards.offered();
  const centred = offered.indexOf(board) - BOARDS_LISTED / 2;
  const first = Math.max(0, Math.min(centred, offered.length - BOARDS_LISTED));
  const buttons = offered.slice(first, first + BOARDS_LISTED).map((each) => {
    const button = document.createElement("button");
    const shortDate = { day: "numeric", month: "short" };
    button.textContent = each.date ? words.dateName(each.date, shortDate) : each.id;
    button.setAttribute("aria-current", each === board);
    button.onclick = () => goTo(each);
    return button;
  });
  byId("nearby").replaceChildren(...(boards.hasDates ? buttons.reverse() : buttons));
  const kinds = boards.hasLevels ? "Name or number" : "Number";
  setText("wanted-label", boards.hasDates ? "Date or number" : kinds);
  byId("wanted").placeholder = board.id;
  setText("not-found", "");
  byId("wanted").value = "";
  byId("boards-dialog").showModal();
  // On a phone, the keyboard would hide the list, so the text field does not get the focus.
  if (!matchMedia("(pointer: coarse)").matches) byId("wanted").focus();
}

function openTyped(event) {
  event.preventDefault();
  const found = boards.find(byId("wanted").value);
  if (found) goTo(found);
  else setText("not-found", "That board is not available.");
}

function showHelp() {
  const items = words.rules(positions[0]).map((sentence) => {
    const item = document.createElement("li");
    item.textContent = sentence;
    return item;
  });
  byId("rules").replaceChildren(...items);
  const { score, chain } = storage.records(board);
  setText("records", `Your best score is ${score.toLocaleString()}, and longest chain ${chain}.`);
  byId("records").hidden = chain === 0;
  byId("help-dialog").showModal();
}

// --- Input

function moveFocus(step) {
  const order = table.focusOrder();
  const index = order.indexOf(document.activeElement);
  order.at(index < 0 ? 0 : (index + step) % order.length)?.focus();
}

const KEYS = {
  d: draw,
  h: hint,
  c: check,
  u: undo,
  arrowleft: () => moveFocus(-1),
  arrowup: () => moveFocus(-1),
  arrowright: () => moveFocus(1),
  arrowdown: () => moveFocus(1),
};

function onKey(event) {
  const key = event.key.toLowerCase();
  const dialog = document.querySelector("dialog[open]");
  const withControl = event.ctrlKey || event.metaKey;
  let action;
  if (withControl && key === "z" && !event.shiftKey) {
    if (!dialog || dialog.id === "end-dialog") action = undo;
  } else if (!withControl && !event.altKey && !dialog) {
    action = KEYS[key];
  }
  // A site may have added a form to the page, whose keys are not meant for the game.
  if (!action || board === null || event.target.matches(":read-write, select")) return;
  event.preventDefault();
  action();
}

const CLICKS = {
  stock: draw,
  undo,
  hint,
  check,
  restart,
  result: showEnd,
  choose: showBoards,
  help: showHelp,
  copy: copyMoves,
  "end-undo": undo,
  again: restart,
  next: () => goTo(nextBoard()),
};

for (const [id, action] of Object.entries(CLICKS)) byId(id).addEventListener("click", action);
byId("tableau").addEventListener("click", (event) => {
  const button = event.target.closest(".card");
  if (button) take(button);
});
byId("find").addEventListener("submit", openTyped);
document.addEventListener("keydown", onKey);
addEventListener("hashchange", openFromAddress);
openFromAddress();
