// Loads a level pack and plays each level's solution: node loader.js campaign.json
const pack = JSON.parse(require("fs").readFileSync(process.argv[2], "utf8"));
if (![1, 2].includes(pack.format_version)) throw new Error("this pack needs a newer loader");

const RANKS = "A23456789TJQK", DRAW = -1;

class Table {
  constructor(game, level) {
    this.game = game;
    this.specials = game.specials ?? []; // a pack of format 1 has none
    this.tableau = [...level.tableau];
    this.stock = [...level.stock];
    this.waste = level.waste ? [level.waste] : []; // the top card last
    this.moves = this.chain = 0;
    this.ropes = new Set(this.spotsOf("rope"));
    this.fuses = new Map(this.spotsOf("fuse").map((spot) => [spot, this.at("fuse", spot).count]));
    // The reserve has each plus tile's cards in spot order, and then those of a streak.
    this.reserve = [...(level.reserve ?? [])];
    this.plusCards = new Map(
      this.spotsOf("plus").map((spot) => [spot, this.reserve.splice(0, this.at("plus", spot).count)]));
    this.letTilesLeave();
  }

  ofKind(kind) { return this.specials.filter((entry) => entry.kind === kind); }
  spotsOf(kind) { return this.ofKind(kind).flatMap((e) => [...e.spots, ...e.partners]).sort((a, b) => a - b); }
  at(kind, spot) { return this.ofKind(kind).find((e) => e.spots.includes(spot) || e.partners.includes(spot)); }
  isOpen = (spot) => Boolean(this.tableau[spot]) && this.game.spots[spot].covered_by.every((s) => !this.tableau[s]);

  get isWon() {
    const goals = this.spotsOf("goal");
    return this.tableau.every((card, spot) => !card || (goals.length && !goals.includes(spot)));
  }

  fits(card) {
    const waste = this.waste.at(-1);
    if (!waste) return this.moves === 0; // after a cut, nothing fits an empty waste
    if (waste === "WW" || card === "WW") return true;
    if (waste[0] === "K" && !this.game.queens_on_kings) return false;
    const gap = Math.abs(RANKS.indexOf(card[0]) - RANKS.indexOf(waste[0]));
    return gap === 1 || (this.game.wrap && gap === 12);
  }

  isLegal(spot) {
    if (this.isWon || [...this.fuses.values()].includes(0)) return false;
    if (spot === DRAW) return this.stock.length > 0;
    const isTile = this.at("plus", spot) || this.at("pair", spot);
    return this.isOpen(spot) && !isTile && this.fits(this.tableau[spot]);
  }

  play(spot) {
    const wereOpen = [...this.tableau.keys()].filter(this.isOpen);
    const action = spot === DRAW ? "draw" : this.ropes.delete(spot) ? "cut" : "take";
    if (action === "draw") {
      this.waste.push(this.stock.shift());
      this.chain = 0;
    } else if (action === "cut") {
      this.waste.pop();
    } else {
      this.waste.push(this.tableau[spot]);
      this.tableau[spot] = "";
      this.chain++;
    }
    this.moves++;
    for (const other of wereOpen.filter(this.isOpen)) this.advance(other, action);
    const [streak] = this.ofKind("streak");
    if (streak && action === "take" && this.chain % streak.count === 0)
      this.stock.unshift(streak.gives === "wild" ? "WW" : this.reserve.shift());
    this.letTilesLeave();
  }

  advance(spot, action) {
    const heeds = (entry) => entry && (entry.on === "move" || entry.on === action);
    const tick = this.at("tick", spot), [rank, suit] = this.tableau[spot];
    if (heeds(tick) && rank !== "W") this.tableau[spot] = RANKS[(RANKS.indexOf(rank) + tick.step + 13) % 13] + suit;
    if (heeds(this.at("fuse", spot))) this.fuses.set(spot, this.fuses.get(spot) - 1);
  }

  letTilesLeave() {
    for (;;) {
      const plus = this.spotsOf("plus").find(this.isOpen);
      const pair = this.ofKind("pair").find((e) => e.spots.some(this.isOpen) && e.partners.some(this.isOpen));
      if (plus !== undefined) {
        const place = this.at("plus", plus).to === "top" ? 0 : this.stock.length;
        this.stock.splice(place, 0, ...this.plusCards.get(plus));
        this.tableau[plus] = "";
      } else if (pair) {
        for (const spot of [pair.spots.find(this.isOpen), pair.partners.find(this.isOpen)]) this.tableau[spot] = "";
      } else return;
    }
  }
}

for (const level of pack.levels) {
  const table = new Table(pack.games[level.game_index], level);
  for (const spot of level.solution_spots) {
    if (!table.isLegal(spot)) throw new Error(`level ${level.level}: move ${spot} is illegal`);
    table.play(spot);
  }
  if (!table.isWon) throw new Error(`level ${level.level} is not cleared`);
  console.log(`level ${level.level}: cleared, with ${table.stock.length} to spare`);
}
