// Runs a schema's `pattern` only where backtracking cannot stall the page.

import { attempt } from "../util.js";

/** Roughly the most steps that a match may take in the worst case. */
const STEPS = 3e7;
/** The longest text for a pattern whose worst case is exponential. */
const SHORT = 18;
const ATOM = /\\[pPu]\{.*?\}|\\.|\[(?:\\.|[^\]\\])*\]|\{[\d,]+\}|\(\?<?[:=!]|[^]/g;

const compile = (pattern: string) => attempt(() => RegExp(pattern, "u")) ?? attempt(() => RegExp(pattern));
const repeats = (atom = "") => /^([*+]|\{\d+,(\d\d+)?\}|\{\d\d+\})$/.test(atom);
const isChoice = (atom: string) => /^([*+?|]|\{\d+,\d*\})$/.test(atom);

/** Whether each round of a group is set off by a separator that nothing else in it matches, as in `(-[a-z]+)*`. */
const isSeparated = (group: string[]) =>
  !group.some((atom) => atom === "|" || atom[0] === "(") &&
  [0, group.length - 1].some((at) => {
    const separator = /^(?:\\(\W)|([-,:/_ ]))$/.exec(group[at]!);
    return (
      separator &&
      !isChoice(group[at + 1] ?? "") &&
      !group.some((atom, index) => index !== at && compile(atom)?.test(separator[1] ?? separator[2]!))
    );
  });

/** The power of the text's length that bounds a match's time; `Infinity` where none does. */
function degree(pattern: string): number {
  const atoms = pattern.match(ATOM) ?? [];
  const opened: number[] = [];
  let power = pattern[0] === "^" ? 0 : 1;
  atoms.forEach((atom, index) => {
    if (atom[0] === "(") opened.push(index + 1);
    if (repeats(atom)) power++;
    if (atom === ")") {
      const group = atoms.slice(opened.pop(), index);
      if (repeats(atoms[index + 1]) && group.some(isChoice)) power += isSeparated(group) ? -1 : Infinity;
    }
  });
  return power;
}

const compiled = new Map<string, [RegExp | undefined, number]>();

/** `undefined` where the pattern is not valid, or could take too long on this text. */
export function matches(pattern: string, text: string): boolean | undefined {
  if (compiled.size > 255) compiled.clear();
  if (!compiled.has(pattern)) compiled.set(pattern, [compile(pattern), degree(pattern)]);
  const [expression, power] = compiled.get(pattern)!;
  let steps = 1;
  for (let k = 1; k <= power && steps < STEPS; k++) steps *= text.length / k;
  const affordable = text.length <= SHORT || (power < Infinity && steps < STEPS);
  return affordable ? attempt(() => expression?.test(text)) : undefined;
}
