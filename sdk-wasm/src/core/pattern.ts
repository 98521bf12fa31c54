// Runs a schema's `pattern` only where backtracking cannot stall the page.

import { attempt } from "../util.js";

/** Roughly the most steps that the matches of one input may take in the worst case. */
const STEPS = 3e7;
/** One piece of a pattern: an escape, a class, a count, a group's opening or any other character. */
const ATOM = /\\[pPu]\{.*?\}|\\.|\[(?:\\.|[^\]\\])*\]|\{[\d,]+\}|\(\?<?[:=!]|[^]/g;

const compile = (pattern: string) => attempt(() => RegExp(pattern, "u")) ?? attempt(() => RegExp(pattern));
/** Whether a quantifier allows ten rounds or more. */
const repeats = (atom = "") => /^([*+]|\{\d+,(\d\d+)?\}|\{\d\d+\})$/.test(atom);
const isChoice = (atom: string) => /^([*+?|]|\{\d+,\d*\})$/.test(atom);

/** Whether each round of a group is set off by a separator that nothing else in it matches, as in `(-[a-z]+)*`. */
const isSeparated = (group: string[]) =>
  !group.some((atom) => atom === "|" || atom[0] === "(") &&
  [0, group.length - 1].some((at) => {
    const [, escaped, plain] = /^(?:\\(\W)|([-,:/_ ]))$/.exec(group[at]!) ?? [];
    const separator = escaped ?? plain;
    if (!separator || isChoice(group[at + 1] ?? "")) return false;
    return !group.some((atom, index) => index !== at && compile(atom)?.test(separator));
  });

/** The power of the text's length that bounds a match's time; not finite where none does. */
const degree = (pattern: string): number => {
  const atoms = pattern.match(ATOM) ?? [];
  const opened: [start: number, power: number][] = [];
  let power = pattern[0] === "^" ? 0 : 1;
  atoms.forEach((atom, index) => {
    if (atom[0] === "(") opened.push([index + 1, power]);
    if (repeats(atom)) power++;
    if (atom === ")") {
      const [start, before = 0] = opened.pop() ?? [];
      const group = atoms.slice(start, index);
      const quantifier = atoms[index + 1];
      if (!repeats(quantifier)) {
        // A few rounds are so many copies of the group.
        const rounds = Number(/^\{.*(\d)\}/.exec(quantifier ?? "")?.[1] ?? 1);
        power = before + (power - before) * rounds;
      } else if (group.some(isChoice)) {
        power += isSeparated(group) ? -1 : Infinity;
      }
    }
  });
  return power;
};

const compiled = new Map<string, [RegExp | undefined, number]>();

let stepsLeft = 0;

/** Starts the allowance of steps afresh, for the next input. */
export const renewSteps = (): void => {
  stepsLeft = STEPS;
};

/** `undefined` where the pattern is not valid, or could take too long on this text. */
export const matches = (pattern: string, text: string): boolean | undefined => {
  if (compiled.size > 255) compiled.clear();
  if (!compiled.has(pattern)) compiled.set(pattern, [compile(pattern), degree(pattern)]);
  const [expression, power] = compiled.get(pattern)!;
  // The ways to split the text among that many repeats.
  let steps = power < Infinity ? 1 : Infinity;
  for (let k = 1; k <= power && steps < stepsLeft; k++) steps *= (text.length + k) / k;
  if (steps >= stepsLeft) return undefined;
  stepsLeft -= steps;
  return attempt(() => expression?.test(text));
};
