// Loads a level pack and plays each level's solution: node loader.js campaign.json
const pack = JSON.parse(require("fs").readFileSync(process.argv[2], "utf8"));
if (pack.format_version !== 1) throw new Error("this pack needs a newer loader");

function fits(game, card, waste) {
  if (waste === "" || waste === "WW" || card === "WW") return true;
  if (waste[0] === "K" && !game.queens_on_kings) return false;
  const gap = Math.abs("A23456789TJQK".indexOf(card[0]) - "A23456789TJQK".indexOf(waste[0]));
  return gap === 1 || (game.wrap && gap === 12);
}

for (const level of pack.levels) {
  const game = pack.games[level.game_index];
  const tableau = [...level.tableau], stock = [...level.stock];
  let waste = level.waste;
  for (const spot of level.solution_spots) {
    const card = spot === -1 ? stock.shift() : tableau[spot];
    const legal = card && (spot === -1 ||
      (game.spots[spot].covered_by.every((other) => !tableau[other]) && fits(game, card, waste)));
    if (!legal) throw new Error(`level ${level.level}: move ${spot} is illegal`);
    if (spot !== -1) tableau[spot] = "";
    waste = card;
  }
  if (tableau.some((card) => card)) throw new Error(`level ${level.level} is not cleared`);
  console.log(`level ${level.level}: cleared, with ${stock.length} to spare`);
}
