// Shows a game: places the cards to fit the screen, draws them, and animates each move.

import * as faces from "./faces.js";
import * as tripeaks from "./tripeaks.js";
import * as words from "./words.js";

const [area, tableau, stock, waste] = ["area", "tableau", "stock", "waste"].map((id) =>
  document.getElementById(id),
);
const WIDEST_CARD = 104; // in pixels
const NARROW_CARD = 34; // Columns of narrower cards are moved to a second row, if that helps.
const WIDEST_ROW_STEP = 0.9; // in card widths; rows are spread this far apart if there is room
const ROW_GAP = 0.3; // in card widths, between two rows of columns

let variant = null;
let buttons = new Map(); // the button of each spot that holds a card

// --- Placing the cards. Lengths are in card widths, until `fit` chooses a width in pixels.

/** Return the edges of the smallest rectangle that holds the cards at these places. */
function bounds(places, height) {
  const reach = (place, along, across) => {
    const radians = (place.rotation * Math.PI) / 180;
    return (along * Math.abs(Math.cos(radians)) + across * Math.abs(Math.sin(radians))) / 2;
  };
  const left = Math.min(...places.map((place) => place.x - reach(place, 1, height)));
  const right = Math.max(...places.map((place) => place.x + reach(place, 1, height)));
  const top = Math.min(...places.map((place) => place.y - reach(place, height, 1)));
  const bottom = Math.max(...places.map((place) => place.y + reach(place, height, 1)));
  return { left, top, width: right - left, height: bottom - top };
}

/** Return each pair of a spot and a spot that covers it. */
function covers() {
  const { spots } = variant.entry;
  return spots.flatMap((spot) => spot.covered_by.map((above) => [spot, spots[above]]));
}

const isColumns = () => covers().every(([lower, upper]) => lower.x === upper.x);

/** Split a layout of separate columns, such as Black Hole's, into rows of fewer columns. */
function inRows(places, height, rowCount) {
  const xs = [...new Set(places.map((place) => place.x))].sort((one, other) => one - other);
  const perRow = Math.ceil(xs.length / rowCount);
  const rowHeight = bounds(places, height).height + ROW_GAP;
  return places.map((place) => {
    const row = Math.floor(xs.indexOf(place.x) / perRow);
    const rowXs = xs.slice(row * perRow, (row + 1) * perRow);
    const middle = (rowXs[0] + rowXs.at(-1)) / 2;
    return { ...place, x: place.x - middle, y: place.y + row * rowHeight };
  });
}

/** Return each spot's place, and the card width in pixels, that make the best use of the area. */
function arrangement() {
  const { spots, card_height: height } = variant.entry;
  const widthFor = (places) => {
    const box = bounds(places, height);
    return Math.min(area.clientWidth / box.width, area.clientHeight / box.height, WIDEST_CARD);
  };
  let places = spots;
  if (variant.toScale) return { places, width: widthFor(places) };

  for (let rowCount = 2; isColumns() && widthFor(places) < NARROW_CARD; rowCount++) {
    const split = inRows(spots, height, rowCount);
    if (widthFor(split) <= widthFor(places)) break;
    places = split;
  }

  // Use any spare height to show more of each covered card.
  const width = widthFor(places);
  const step = Math.max(...covers().map(([lower, upper]) => Math.abs(lower.y - upper.y)), 0);
  const room = (area.clientHeight / width - height) / (bounds(places, height).height - height);
  const stretch = step ? Math.max(1, Math.min(room, WIDEST_ROW_STEP / step)) : 1;
  places = places.map((place) => ({ ...place, y: place.y * stretch }));
  return { places, width: widthFor(places) };
}

function fit() {
  if (!variant) return;
  const height = variant.entry.card_height;
  const { places, width } = arrangement();
  const box = bounds(places, height);
  tableau.style.setProperty("--width", `${width}px`);
  tableau.style.setProperty("--height", `${width * height}px`);
  tableau.style.width = `${box.width * width}px`;
  tableau.style.height = `${box.height * width}px`;
  for (const [spot, button] of buttons) {
    const { x, y, z, rotation } = places[spot];
    button.style.left = `${(x - 0.5 - box.left) * width}px`;
    button.style.top = `${(y - height / 2 - box.top) * width}px`;
    button.style.rotate = `${rotation}deg`;
    button.style.zIndex = z;
  }
}

new ResizeObserver(fit).observe(area);

// --- Drawing. Only numbers and the module's names of cards are ever written as HTML.

const KEY = `<circle cx="12" cy="7" r="4"/><path d="M12 11v11m0-5h4m-4 4h4"/>`;
const LOCK = `<path d="M5 11h14v10H5zM8 11V7a4 4 0 0 1 8 0v4"/>`;
const BACK = `<span class="back"></span>`;

function body(card) {
  if (card.plus) return `<span class="tile plus">+${card.plus}</span>`;
  if (card.pair) {
    const icon = `<svg viewBox="0 0 24 24">${card.pair.isPartner ? LOCK : KEY}</svg>`;
    return `<span class="tile pair">${icon}${words.pairLetter(card.pair)}</span>`;
  }
  return card.faceUp ? faces.svg(card.card) : BACK;
}

function marks(card) {
  const badges = [];
  if (card.goal) badges.push(`<b class="goal">&starf;</b>`);
  if (card.tick) badges.push(`<b class="tick">${card.tick.step > 0 ? "&uarr;" : "&darr;"}</b>`);
  if (card.fuse) badges.push(`<b class="fuse">${card.fuse.left}</b>`);
  const rope = card.rope ? `<span class="rope"></span>` : "";
  return `${rope}<span class="badges">${badges.join("")}</span>`;
}

/** Animate an element, unless the player has asked for less motion. */
export function animate(element, keyframes, duration) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  element.animate(keyframes, { duration, easing: "ease-out" });
}

const htmlOf = new WeakMap();

/** Set an element's content, unless it is unchanged. Painting every card again would be slow. */
function setHtml(element, html) {
  if (htmlOf.get(element) !== html) element.innerHTML = html;
  htmlOf.set(element, html);
}

function drawCard(card, place) {
  if (!buttons.has(card.spot)) {
    const button = document.createElement("button");
    button.className = "card";
    button.dataset.spot = card.spot;
    button.setAttribute("aria-describedby", `place-${card.spot}`);
    // The buttons stay in the order of their spots, which is the order for Tab and screen readers.
    tableau.insertBefore(button, [...tableau.children].find((b) => b.dataset.spot > card.spot));
    buttons.set(card.spot, button);
  }
  const button = buttons.get(card.spot);
  const hasTurned = button.dataset.card !== undefined && button.dataset.card !== (card.card ?? "");
  if (hasTurned) animate(button, { transform: ["scaleX(0)", "none"] }, 220);
  button.dataset.card = card.card ?? "";
  const description = `<span hidden id="place-${card.spot}">${place}</span>`;
  setHtml(button, body(card) + marks(card) + description);
  button.classList.toggle("playable", card.move !== null);
  button.classList.toggle("covered", !card.open);
  button.tabIndex = card.open ? 0 : -1;
  button.setAttribute("aria-label", words.cardLabel(card));
}

function drawPiles(game) {
  const left = game.stock.length;
  const mustDraw = tripeaks.legalMoves(game).join() === "d";
  setHtml(stock, left ? BACK : "");
  stock.classList.toggle("empty", left === 0);
  stock.classList.toggle("needed", mustDraw);
  stock.setAttribute("aria-label", `Draw from the stock, ${words.counted(left, "card")} left`);
  document.getElementById("stock-note").textContent = `Stock: ${left}`;

  // While a rope can be cut, the player needs to see the card that a cut would uncover.
  const under = game.beneath.at(-1);
  const showsUnder = under && game.ropes.length > 0;
  const face = (card, kind) => (card ? `<span class="card ${kind}">${faces.svg(card)}</span>` : "");
  setHtml(waste, face(under, "under") + face(game.waste, "top"));
  waste.classList.toggle("fanned", Boolean(showsUnder));
  let label = `Waste: ${game.waste ? words.cardName(game.waste) : "empty"}`;
  if (showsUnder) label += `, on the ${words.cardName(under)}`;
  waste.setAttribute("aria-label", label);
}

/** Draw a game. A card keeps its button from move to move, so that it keeps the focus. */
export function draw(game) {
  const cards = tripeaks.cards(game);
  for (const [spot, button] of buttons) {
    if (game.tableau[spot] === null) {
      button.remove();
      buttons.delete(spot);
    }
  }
  const inColumns = isColumns();
  for (const card of cards) drawCard(card, words.cardPlace(card, cards, game.rules, inColumns));
  drawPiles(game);
  document.querySelector(".hinted")?.classList.remove("hinted");
  fit();
}

/** Clear the table for a new game. */
export function setUp(newVariant, firstPosition) {
  variant = newVariant;
  buttons = new Map();
  tableau.replaceChildren();
  stock.parentElement.hidden = !words.hasStock(firstPosition);
  animate(tableau, { opacity: [0, 1], translate: ["0 -12px", "0 0"] }, 250);
}

/** Return the button that makes a legal move. */
export function buttonFor(game, move) {
  if (move === "d") return stock;
  return buttons.get(tripeaks.cards(game).find((card) => card.move === move).spot);
}

/** Draw the game after a move, with the card flying from where it lay to the waste. */
export function drawMove(before, move, after) {
  const from = buttonFor(before, move).getBoundingClientRect();
  draw(after);
  const top = waste.querySelector(".top");
  const isCut = after.ropes.length < before.ropes.length;
  if (!top || isCut) return;
  const to = top.getBoundingClientRect();
  const start = `translate(${from.x - to.x}px, ${from.y - to.y}px) scale(${from.width / to.width})`;
  animate(top, { transform: [start, "none"] }, 240);
}

export function shake(button) {
  animate(button, { translate: ["0", "-5px", "5px", "-3px", "0"] }, 240);
}

/** Return the open cards from left to right, and then the stock. The arrow keys visit these. */
export function focusOrder() {
  const open = [...buttons.values()].filter((button) => button.tabIndex === 0);
  const x = (button) => variant.entry.spots[button.dataset.spot].x;
  open.sort((one, other) => x(one) - x(other));
  return stock.parentElement.hidden ? open : [...open, stock];
}
