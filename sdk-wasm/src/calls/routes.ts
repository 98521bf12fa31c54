import { attempt, pagePath } from "../util.js";

const compiled = new Map<string, RegExp>();

const compile = (pattern: string): RegExp => {
  const source = pattern.replace(/:\w+|\W/g, (token) =>
    token === "*" ? ".*" : token.length > 1 ? "[^/#]+" : `\\${token}`,
  );
  // A pattern that starts at the hash applies on any path.
  return RegExp(`^${pattern[0] === "#" ? "[^#]*" : ""}${source}$`);
};

/** The first pattern that matches the page's path, and its hash too if the pattern has a `#`. */
export const matchRoute = (patterns: readonly string[]): string | undefined => {
  return [patterns].flat().find((pattern) => {
    if (!compiled.has(pattern)) compiled.set(pattern, compile(pattern));
    const here = pagePath() + (pattern.includes("#") ? location.hash.split("?")[0] || "#" : "");
    return [here, attempt(() => decodeURI(here)) ?? here].some((path) => compiled.get(pattern)!.test(path));
  });
};
