// The dialog in which the player picks a board from a list, or types its name.

import * as boards from "./boards.js";
import * as dom from "./dom.js";
import * as storage from "./storage.js";
import * as words from "./words.js";

const BOARDS_LISTED = 24;
const MARKS = { won: "\u2713", lost: "\u2717", unfinished: "\u2026" };

let current = null; // the board that is open
let open = null; // the function that opens another
let page = 0;

// The newest date comes first, because it is wanted most.
const inOrder = () => (boards.hasDates ? boards.offered().reverse() : boards.offered());

function buttonFor(board) {
  const name = words.shortName(board);
  const result = storage.resultOf(board);
  const button = dom.element("button", name, result ?? "");
  if (result) {
    button.dataset.mark = MARKS[result];
    button.setAttribute("aria-label", `${name}, ${result}`);
  }
  button.setAttribute("aria-current", board === current);
  button.onclick = () => open(board);
  return button;
}

function showPage(wanted) {
  const all = inOrder();
  const pages = Math.ceil(all.length / BOARDS_LISTED);
  page = (wanted + pages) % pages;
  const listed = all.slice(page * BOARDS_LISTED, (page + 1) * BOARDS_LISTED);
  dom.byId("nearby").replaceChildren(...listed.map(buttonFor));
  dom.byId("pages").hidden = pages === 1;
  dom.setText("page", `Page ${page + 1} of ${pages.toLocaleString()}`);
}

export function show(board, openBoard) {
  [current, open] = [board, openBoard];
  showPage(Math.floor(inOrder().indexOf(board) / BOARDS_LISTED));
  dom.byId("nearby").classList.toggle("names", boards.hasLevels);
  dom.byId("today").hidden = !boards.todays();
  const kinds = boards.hasLevels ? "Name or number" : "Number";
  dom.setText("wanted-label", boards.hasDates ? "Date or number" : kinds);
  dom.setText("not-found", "");
  Object.assign(dom.byId("wanted"), { value: "", placeholder: board.id });
  dom.byId("boards-dialog").showModal();
  // On a phone, the keyboard would hide the list, so the text field does not get the focus.
  if (!matchMedia("(pointer: coarse)").matches) dom.byId("wanted").focus();
}

function openTyped() {
  const found = boards.find(dom.byId("wanted").value);
  if (found) open(found);
  else dom.setText("not-found", "That board is not available.");
}

// This is not a form, because a sandboxed frame may forbid those.
dom.onClick("open", openTyped);
dom.byId("wanted").addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault(); // The same key press must not also play the card that gets the focus.
  openTyped();
});
dom.onClick("today", () => open(boards.todays() ?? current));
dom.onClick("previous-page", () => showPage(page - 1));
dom.onClick("next-page", () => showPage(page + 1));
