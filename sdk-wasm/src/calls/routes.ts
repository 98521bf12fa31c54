import { hashPath } from "../path.js";
import { attempt } from "../util.js";

const compiled = new Map<string, RegExp>();

const compile = (pattern: string): RegExp => {
  const source = pattern.replace(/:\w+|\W/g, (token) => {
    if (token === "*") return ".*";
    return token.length > 1 ? "[^/#]+" : `\\${token}`;
  });
  // A pattern that starts at the hash applies on any path.
  return RegExp(`^${pattern[0] === "#" ? "[^#]*" : ""}${source}$`);
};

/** What a pattern is tried on: with a `#` the path and the hash together, and otherwise each path alone. */
const placesFor = (pattern: string): string[] => {
  if (pattern.includes("#")) return [location.pathname + (location.hash.split("?")[0] || "#")];
  return [location.pathname, hashPath() ?? location.pathname];
};

/** The first pattern that matches where the page is. */
export const matchRoute = (patterns: readonly string[]): string | undefined =>
  [patterns].flat().find((pattern) => {
    if (!compiled.has(pattern)) compiled.set(pattern, compile(pattern));
    const expression = compiled.get(pattern)!;
    return placesFor(pattern).some((place) => expression.test(place) || expression.test(attempt(decodeURI, place) ?? place));
  });
