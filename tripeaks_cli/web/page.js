// Runs the page: opens boards, makes the player's moves, and keeps the stored game in step.

import * as address from "./address.js";
import * as boards from "./boards.js";
import * as chooser from "./chooser.js";
import * as dialogs from "./dialogs.js";
import * as dom from "./dom.js";
import * as hints from "./hints.js";
import * as storage from "./storage.js";
import * as table from "./table.js";
import * as tripeaks from "./tripeaks.js";
import * as words from "./words.js";

const ANNOUNCED_CHAIN = 4;
// These times are in milliseconds.
const END_DELAY = 450; // so that the last card is seen to land
const DOUBLE_TAP = 350; // A second tap on the stock within this time is ignored.
const CLOCK_INTERVAL = 1000;

const { byId, setText } = dom;
const say = (text) => setText("message", text);

let board = null;
let positions = []; // the game at its start and after each move
let entry = null; // what is stored for the board, as `storage.saved` describes it
let day = boards.today();
let endTimer = 0;

const game = () => positions.at(-1);
const isPlaying = () => board !== null && tripeaks.status(game()) === "playing";
const canUndo = () => board !== null && board.variant.undo && positions.length > 1;

// --- Opening a board

/** Open a board, and replay the moves of its saved game for as long as they are legal. */
function openBoard(chosen, saved = storage.saved(chosen)) {
  board = chosen;
  entry = saved;
  positions = [boards.newGame(board)];
  try {
    for (const move of entry.moves) positions.push(tripeaks.play(game(), move));
  } catch {
    // The saved game is damaged, so it goes on from its last legal move.
  }
  dialogs.closeAll();
  document.body.classList.remove("waiting");
  document.title = `${board.variant.title}: ${words.boardName(board)}`;
  setText("title", board.variant.title);
  byId("undo").hidden = !board.variant.undo;
  address.remember(board);
  hints.setUp(board.variant, boards.provedWin(board));
  table.setUp(board.variant, positions[0]);
  table.draw(game());
  afterChange();
  narrate(null, `${words.boardName(board)}.`);
  if (!isPlaying()) say(`You ${tripeaks.status(game())} this board.`);
  else if (positions.length > 1) say("Your game goes on from where you left it.");
  else say(openingAdvice());
}

function openingAdvice() {
  if (board.variant.entry.specials.length) return "This game has special cards. See How to play.";
  if (game().waste === null) return "Take any uncovered card to begin.";
  return "Take a card one rank above or below the waste card.";
}

/** Open a board that the player chose. */
function goTo(chosen) {
  address.visit(chosen, { isToday: chosen.date === boards.today() });
  openBoard(chosen);
  focusNextMove();
}

function openFromAddress() {
  if (boards.offered().length === 0) {
    document.body.classList.add("waiting");
    say(`The first board opens on ${words.dateName(boards.firstDate, "long")}.`);
    return;
  }
  const wanted = address.wanted();
  const found = wanted ? boards.find(wanted) : undefined;
  let before = wanted ? undefined : boards.offered().find(({ id }) => id === address.remembered());
  // An earlier day's board gives way to today's, unless its game is unfinished.
  if (boards.hasDates && before && !storage.isUnfinished(before)) before = undefined;
  openBoard(found ?? before ?? boards.usual());
  if (wanted && !found) {
    say(`"${wanted}" is not available, so here is ${words.boardName(board)}.`);
  } else if (!wanted && boards.hasDates && !boards.todays()) {
    say("There is no board for today, so here is the latest one.");
  }
}

/** At midnight, open the new day's board. If the player has made a move, only announce it. */
function watchClock() {
  if (!boards.hasDates || day === boards.today()) return;
  day = boards.today();
  if (board === null || (positions.length === 1 && !address.wanted())) {
    openFromAddress();
    return;
  }
  showName();
  byId("next").hidden = !boards.after(board);
  if (boards.todays()) say("There is a new board for today. Choose it at the top of the page.");
}

// --- Keeping the game

/** Store the game after the player has changed it. */
function save() {
  const status = tripeaks.status(game());
  const isWon = status === "won";
  const result = { isWon, isLost: status === "lost", wasWon: entry.wasWon || isWon };
  entry = { ...entry, ...result, moves: game().moves, revision: entry.revision + 1 };
  // An undo can lead to a second ending. The site hears of that only if it turns a loss into a win.
  const isNews = status !== "playing" && ![status, "won"].some((s) => entry.reported.includes(s));
  if (isNews) entry.reported = [...entry.reported, status];
  storage.save(board, entry);
  storage.updateRecords(board, game(), entry.id);
  if (isNews) reportEnd();
}

/** If another tab has played on, show its game instead, and return true. */
function catchUp() {
  if (board === null || storage.saved(board).revision <= entry.revision) return false;
  openBoard(board);
  say("This game has gone on in another tab.");
  return true;
}

/** Let a site's own script hear of a finished game. `detail` is a row that `replay` can check. */
function reportEnd() {
  const { number, level, date, variant } = board;
  const [deal, moves] = [boards.dealLine(board), game().moves.join(" ")];
  const detail = { ...variant.rules, number, level, date, deal, moves };
  document.dispatchEvent(new CustomEvent("tripeaks:end", { detail }));
}

/** Deal the board again. A finished game stays in storage until the first move of the new one. */
function restart() {
  if (catchUp()) return;
  const wasPlaying = isPlaying();
  openBoard(board, { ...entry, id: storage.newId(), moves: [], reported: [] });
  if (wasPlaying) save();
  focusNextMove();
}

function askToRestart() {
  if (!isPlaying()) restart();
  else if (positions.length > 1) byId("restart-dialog").showModal();
}

// --- Playing

function showName() {
  setText("choose", board.date === boards.today() ? "Today's board" : words.boardName(board));
  setText("progress", boards.progress(board));
}

/** Update everything but the cards, after the position has changed. */
function afterChange() {
  hints.cancel();
  clearTimeout(endTimer);
  say("");
  showName();
  byId("banner").replaceChildren();
  setText("cards-left", tripeaks.cardsLeft(game()));
  setText("chain", game().chain);
  setText("score", game().score.toLocaleString());
  byId("undo").disabled = !canUndo();
  byId("hint").disabled = !isPlaying();
  byId("check").classList.toggle("away", !isPlaying());
  byId("result").classList.toggle("away", isPlaying());
}

function makeMove(move) {
  if (catchUp()) return;
  const before = game();
  const hadFocus = byId("tableau").contains(document.activeElement);
  positions.push(tripeaks.play(before, move));
  table.drawMove(before, move, game());
  save();
  afterChange();
  const isLongChain = game().chain > before.chain && game().chain >= ANNOUNCED_CHAIN;
  if (isLongChain) announceChain();
  const added = game().stock.length - before.stock.length + (move === "d" ? 1 : 0);
  if (added) say(`The stock gains ${words.counted(added, "card")}.`);
  else if (game().ropes.length < before.ropes.length) say("The rope is cut.");
  narrate(before, isLongChain ? `Chain of ${game().chain}.` : "");
  if (!isPlaying()) endTimer = setTimeout(showEnd, END_DELAY);
  else if (hadFocus) focusNextMove();
}

function focusNextMove() {
  const [move] = tripeaks.legalMoves(game());
  (move ? table.buttonFor(game(), move) : byId("result")).focus();
}

/** Tell a screen reader about the position, and what has changed since the game `before`. */
function narrate(before, opening = "") {
  const waste = byId("waste").getAttribute("aria-label");
  setText("narration", `${opening} ${waste}. ${words.narration(game(), before)}`.trim());
}

function announceChain() {
  // A new element starts the animation afresh.
  byId("banner").replaceChildren(dom.element("span", `Chain of ${game().chain}!`));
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

/** Draw, unless this is the second half of a double tap. */
function onStockClick(event) {
  const stock = byId("stock");
  const isByPointer = event.detail > 0;
  if (isByPointer && stock.ariaDisabled === "true") return;
  if (isByPointer) {
    stock.ariaDisabled = "true";
    setTimeout(() => (stock.ariaDisabled = null), DOUBLE_TAP);
  }
  draw();
}

function undo() {
  if (!canUndo() || catchUp()) return;
  dialogs.closeAll();
  const before = positions.pop();
  table.draw(game());
  save();
  afterChange();
  narrate(before);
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
const showEnd = () => dialogs.showEnd(board, game(), entry.id, { canUndo: canUndo() });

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
  // A key that is held down must make only one move. Enter would press a card again and again.
  const playsAgain = event.repeat && (key === "d" || key === "enter");
  if (playsAgain && !event.target.matches(":read-write")) {
    event.preventDefault();
    return;
  }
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
  stock: onStockClick,
  undo,
  hint,
  check,
  restart: askToRestart,
  "really-restart": restart,
  result: showEnd,
  choose: () => chooser.show(board, goTo),
  help: () => dialogs.showHelp(board),
  "end-undo": undo,
  again: restart,
  next: () => goTo(boards.after(board)),
};

for (const [id, action] of Object.entries(CLICKS)) dom.onClick(id, action);
byId("tableau").addEventListener("click", (event) => {
  const button = event.target.closest(".card");
  if (button) take(button);
});
// The card that had the focus before this dialog may have gone.
byId("end-dialog").addEventListener("close", () => {
  if (document.activeElement.matches("body, dialog:not([open]) *")) focusNextMove();
});
document.addEventListener("keydown", onKey);
addEventListener("popstate", openFromAddress);
addEventListener("storage", catchUp);
setInterval(watchClock, CLOCK_INTERVAL);
byId("blocked").remove();
openFromAddress();
