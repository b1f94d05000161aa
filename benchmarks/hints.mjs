// Prints the CPU time of each search of the JavaScript module: node hints.mjs < games.jsonl
// The first line is the game, as `tripeaks games GAME --json` prints it.
import { readFileSync } from "node:fs";
import * as tripeaks from "../tripeaks_cli/web/tripeaks.js";

const lines = readFileSync(0, "utf8").trim().split("\n");
const [entry, ...games] = lines.map((line) => JSON.parse(line));
const rules = tripeaks.rulesOf(entry);
for (const { deal, moves } of games) {
  const start = tripeaks.fromDeal(rules, deal);
  const game = moves.split(" ").filter(Boolean).reduce(tripeaks.play, start);
  const began = process.cpuUsage();
  const { solvable } = tripeaks.solve(game);
  const { user, system } = process.cpuUsage(began);
  console.log(JSON.stringify({ milliseconds: (user + system) / 1000, solvable }));
}
