// Puts the script's declarations in an order that gzip likes: it codes a repeat in fewer bits the
// nearer it is. The search is slow and depends on the machine's zlib, so its result is committed.

import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateRawSync } from "node:zlib";
import { parse } from "acorn";
import { minify } from "terser";
import { packageDir } from "./sources.mjs";

const ORDER_FILE = join(packageDir, "src/generated/order.json");
const TRIES = 30_000;

/** Whether making this value reads no variable of the script and changes nothing, so that it may be made at any time. */
function isInert(node) {
  switch (node?.type) {
    case undefined:
    case "Literal":
    case "ArrowFunctionExpression":
      return true;
    case "UnaryExpression":
      return isInert(node.argument);
    case "ArrayExpression":
      return node.elements.every(isInert);
    case "NewExpression":
      return /^(Weak)?(Map|Set)$/.test(node.callee.name) && node.arguments.every(isInert);
    default:
      return false;
  }
}

/** Moves a few parts at a time beside one that shares some text with them, and keeps each move that costs nothing. */
function search(parts, rest) {
  let seed = 1;
  const below = (limit) => (seed = (seed * 48_271) % 2_147_483_647) % limit;
  let best = [...parts.keys()];
  let least = Infinity;
  for (let tries = 0; tries < TRIES; tries++) {
    const order = [...best];
    const moved = order.splice(below(order.length), 1 + below(2) * below(8));
    const text = parts[moved[0]];
    const sample = text.slice(below(text.length)).slice(0, 10);
    const alike = [...order.keys()].filter((place) => parts[order[place]].includes(sample));
    order.splice(alike.length ? alike[below(alike.length)] + below(2) : below(order.length), 0, ...moved);
    const { length } = deflateRawSync(order.map((index) => parts[index]).join() + rest, { level: 9, memLevel: 9 });
    if (length <= least) [best, least] = [order, length];
  }
  return best;
}

/** Takes and gives terser's output. A script that the committed order was not found for stays as it is, unless `maySearch`. */
export async function arrange({ code, map }, format, maySearch) {
  const ast = parse(code, { ecmaVersion: "latest", locations: true });
  const list = ast.body.at(-1).expression.callee.body.body[0];
  const free = list.declarations.filter(({ init }) => isInert(init));
  const bound = list.declarations.filter(({ init }) => !isInert(init));
  const textOf = ({ start, end }) => code.slice(start, end);

  const script = createHash("sha256").update(code).digest("hex").slice(0, 12);
  let found = JSON.parse(readFileSync(ORDER_FILE, "utf8"));
  if (found.script !== script) {
    if (!maySearch) return { code, map };
    found = { script, order: search(free.map(textOf), bound.map(textOf).join() + code.slice(list.end)) };
    writeFileSync(ORDER_FILE, `${JSON.stringify(found)}\n`);
  }
  list.declarations = [...found.order.map((index) => free[index]), ...bound];
  return minify(ast, { ecma: 2020, compress: false, mangle: false, parse: { spidermonkey: true }, format, sourceMap: { content: map, includeSources: true } });
}
