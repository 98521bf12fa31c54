// Tells the collector which parts of an error's text are the call's own arguments, so that
// "No forecast for Oslo" and "No forecast for Lima" are one group. Only places are sent, never text:
// what a scrubber takes out of the message is then gone.

import type { Attributes } from "../types.js";
import { byteLength, isObject, isString, parseJson } from "../util.js";
import { errorText } from "./errors.js";

type Range = [from: number, to: number];

const MARKED = {
  "exception.message": "toolwatch.exception.message.arguments",
  "toolwatch.exception.cause": "toolwatch.exception.cause.arguments",
};
const MOST_VALUES = 256;
const MOST_RANGES = 16;
/** A value is looked for by its start, since the message may have been cut within it. */
const START_CHARS = 32;
/** Two characters of one word. Scripts without case, such as Japanese, may have no spaces between words. */
const WITHIN_A_WORD = /^[\p{Lu}\p{Ll}\d_]{2}$/u;
/** "status 500" does not quote `limit: 500`. */
const BEFORE_A_CODE = /(status|code|http|error)\W*$/;

/** Lower case, of the same length: only the dotted capital I would grow. */
const fold = (text: string): string => text.replaceAll("\u0130", "i").toLowerCase();

/** The input's strings and numbers, outermost first. Some hosts pass lists and objects as JSON strings. */
const valuesOf = (input: unknown): string[] => {
  const values = [input];
  for (const value of values) {
    const container = isString(value) && /^\s*[[{]/.test(value) ? parseJson(value) : value;
    if (isObject(container)) values.push(...Object.values(container).slice(0, MOST_VALUES - values.length));
  }
  return values.filter((value) => isString(value) || typeof value === "number").map((value) => `${value}`.trim());
};

/** The ways in which a message quotes a value: as it is, inside JSON, and inside an address. */
const spellingsOf = (value: string): string[] => {
  const plain = errorText(value) ?? "";
  const wellFormed = plain.replace(/\p{Cs}/gu, "\ufffd");
  return [plain, JSON.stringify(plain).slice(1, -1), encodeURIComponent(wellFormed), encodeURI(wellFormed)].map(fold);
};

const occurrences = (text: string, spelling: string): Range[] => {
  const ranges: Range[] = [];
  const splitsAWord = (at: number) => at > 0 && WITHIN_A_WORD.test(text.slice(at - 1, at + 1));
  const start = spelling.slice(0, START_CHARS);
  for (let from = text.indexOf(start); from >= 0; from = text.indexOf(start, from + 1)) {
    const found = text.slice(from, from + spelling.length);
    const to = from + found.length;
    const isCode = /^\d+$/.test(found) && BEFORE_A_CODE.test(text.slice(Math.max(0, from - 16), from));
    if (spelling.startsWith(found) && !splitsAWord(from) && !splitsAWord(to) && !isCode) ranges.push([from, to]);
  }
  return ranges;
};

/** Ascending and apart, as `16-20,31-35` in UTF-8 bytes. */
const placesIn = (text: string, spellings: string[]): string => {
  const folded = fold(text);
  const found = spellings.flatMap((spelling) => occurrences(folded, spelling)).sort(([left], [right]) => left - right);
  const merged: Range[] = [];
  for (const [from, to] of found) {
    const last = merged[merged.length - 1];
    if (last && from <= last[1]) last[1] = Math.max(last[1], to);
    else merged.push([from, to]);
  }
  const inBytes = (range: Range) => range.map((at) => byteLength(text.slice(0, at))).join("-");
  return merged.slice(0, MOST_RANGES).map(inBytes).join(",");
};

/** Run it on the attributes as they will be sent, after `beforeSend`. */
export const markArguments = (attributes: Attributes, input: unknown): void => {
  for (const [source, mark] of Object.entries(MARKED)) {
    const text = attributes[source];
    if (!isString(text)) continue;
    // One letter, such as "a", is more often a word of the message than a quotation.
    const spellings = new Set(valuesOf(input).filter((value) => /^\d$|../s.test(value)).flatMap(spellingsOf));
    spellings.delete("");
    attributes[mark] = placesIn(text, [...spellings]) || undefined;
  }
};
