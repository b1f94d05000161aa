// Milliseconds for each answer of the JavaScript module: node hints.mjs GAME < games.jsonl
import { readFileSync } from "node:fs";
import * as tripeaks from "../docs/tripeaks.mjs";

const rules = tripeaks[process.argv[2].toUpperCase()];
for (const line of readFileSync(0, "utf8").trim().split("\n")) {
  const { number, redeals, moves } = JSON.parse(line);
  const game = moves.split(" ").filter(Boolean).reduce(tripeaks.play, tripeaks.deal(rules, number, redeals));
  const began = performance.now();
  tripeaks.solve(game);
  console.log(performance.now() - began);
}
