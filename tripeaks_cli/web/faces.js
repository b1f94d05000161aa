// Draws the face of a card as SVG, 100 units wide and 140 tall. page.html defines the shapes.

const [LEFT, MIDDLE, RIGHT] = [33, 50, 67];
const pairsAt = (...ys) => ys.flatMap((y) => [[LEFT, y], [RIGHT, y]]);
const singlesAt = (...ys) => ys.map((y) => [MIDDLE, y]);

// Where the pips of each number card lie.
const PIPS = {
  2: singlesAt(30, 110),
  3: singlesAt(30, 70, 110),
  4: pairsAt(30, 110),
  5: [...pairsAt(30, 110), ...singlesAt(70)],
  6: pairsAt(30, 70, 110),
  7: [...pairsAt(30, 70, 110), ...singlesAt(50)],
  8: [...pairsAt(30, 70, 110), ...singlesAt(50, 90)],
  9: [...pairsAt(30, 57, 83, 110), ...singlesAt(70)],
  T: [...pairsAt(30, 57, 83, 110), ...singlesAt(43, 97)],
};

function pip(suit, x, y, scale, degrees = 0) {
  const transform = `translate(${x} ${y}) rotate(${degrees}) scale(${scale})`;
  return `<use href="#suit-${suit}" transform="${transform}"/>`;
}

/** Draw a rank, centred on x. A ten is squeezed, so that it is little wider than other ranks. */
function rankText(rank, x, y, size) {
  const place = `x="${x}" y="${y}" font-size="${size}"`;
  if (rank !== "T") return `<text ${place}>${rank}</text>`;
  return `<text ${place} textLength="${0.95 * size}" lengthAdjust="spacingAndGlyphs">10</text>`;
}

const withMirrorImage = (half) => `${half}<g transform="rotate(180 50 70)">${half}</g>`;

function centre(rank, suit) {
  if (rank in PIPS) {
    return PIPS[rank].map(([x, y]) => pip(suit, x, y, 0.9, y > 70 ? 180 : 0)).join("");
  }
  if (rank === "A" || rank === "W") return pip(suit, 50, 70, 2.6);
  const frame = `<rect x="24" y="14" width="52" height="112" rx="3" class="frame"/>`;
  return frame + withMirrorImage(`<use href="#court"/><use href="#court-${rank}"/>`);
}

/** Return the SVG for a card such as "7H". The styles show the full face or the compact one. */
export function svg([rank, suit]) {
  const corner = rankText(rank, 13, 23, 22) + pip(suit, 13, 35, 0.72);
  const full = centre(rank, suit) + withMirrorImage(corner);
  const compact = rankText(rank, 29, 44, 50) + pip(suit, 76, 26, 1.6) + pip(suit, 50, 96, 3.2);
  return `<svg viewBox="0 0 100 140" class="suit-${suit}" aria-hidden="true">
    <g class="full">${full}</g><g class="compact">${compact}</g></svg>`;
}
