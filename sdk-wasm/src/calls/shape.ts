// Judges a result by its shape. docs/outcomes.md states these rules; nothing deeper is searched,
// since a true answer may well be about a failure.

import { Fact } from "../core/facts.js";
import { isFunction, isObject, isString, parseJson, type Bag } from "../util.js";
import { explain, joinTexts } from "./message.js";

/** A result, opened. */
export interface Shape {
  /** The result, with a JSON object in a string parsed. */
  value: unknown;
  /** What is judged: the same, or what an MCP envelope holds. */
  payload: unknown;
  /** An envelope's first text. */
  text?: string;
  /** Whether an envelope has entries other than text. */
  nonText?: boolean;
}

/** All that may stand beside `status: "failed"` or a list of `errors`. With more, the result describes something else. */
const ABOUT_THE_FAILURE = /^(error|failure)?_?(message|reason|code)$/i;
/** A document's node or a chat's message has one of these beside its `content`, and no `isError`. */
const NOT_OF_AN_ENVELOPE = ["type", "id", "role", "title"];

/** Emoji, bullets and the like, but not the start of a JSON list or object, whose entries are data. */
const LEADING_SYMBOLS = /^(?![\s[{]*[[{]\s*")[^\p{L}\p{N}]*/u;
const ERROR_LABEL = /^error:/i;
const ERROR_CLASS = /^([a-z]+\.)*[A-Z]\w*(Error|Exception):/;
const ERROR_DOING = /^error (while |when )?[a-z]+ing\b[^:\n]{0,100}:/i;
/** "Error handling in Rust: a guide" has that form too, and names a topic. */
const ERROR_TOPIC =
  /^error (string\b|(handling|reporting|tracking|logging|monitoring)(?! (in|out):)(:| (is|was|in|for|and|with|on|off|enabled|disabled|level|mode|status|settings?|options?|summary|dashboard|guide|basics|best|patterns|tips)\b))/i;

const CANCELLED = /cancell?ed/i;
/** What may stand around that word, as in `USER_CANCELLED` or "Cancelled by the user." */
const AROUND_CANCELLED = /[\s\p{P}\p{S}\p{M}]|user|by|the|was|error|err|operation|request|action/giu;
const CANCELLED_CHARS = 80;

/** A string that holds a JSON object stands for that object. */
export const parsed = (value: unknown): unknown => (isString(value) && /^\s*\{/.test(value) ? (parseJson(value) ?? value) : value);

const isEnvelope = (value: unknown): value is Bag => {
  if (!isObject(value) || !(Array.isArray(value.content) || value.structuredContent != null)) return false;
  return "isError" in value || !NOT_OF_AN_ENVELOPE.some((key) => key in value);
};

export const open = (result: unknown): Shape => {
  const value = parsed(result);
  if (!isEnvelope(value)) return { value, payload: value };
  const entries: (Bag | undefined)[] = Array.isArray(value.content) ? value.content : [];
  const texts = entries.map((entry) => entry?.type === "text" && entry.text).filter(isString);
  return {
    value,
    payload: parsed(value.structuredContent ?? (texts.length === 1 ? texts[0] : value)),
    text: texts[0],
    nonText: entries.some((entry) => entry?.type && entry.type !== "text"),
  };
};

const isErrorText = (text: string): boolean => {
  const start = text.slice(0, 256).replace(LEADING_SYMBOLS, "");
  return ERROR_LABEL.test(start) || ERROR_CLASS.test(start) || (ERROR_DOING.test(start) && !ERROR_TOPIC.test(start));
};

const isBareFailure = (object: Bag): boolean => {
  const failed = object.status === "failed" || object.status === "failure";
  if (!failed && !(Array.isArray(object.errors) && object.errors.length)) return false;
  return Object.keys(object).every((key) => object[key] == null || key === "errors" || (key === "status" ? failed : ABOUT_THE_FAILURE.test(key)));
};

const isErrorShaped = (value: unknown): boolean => {
  if (isString(value)) return isErrorText(value);
  if (!isObject(value)) return false;
  return value.isError === true || !!value.error || value.ok === false || value.success === false || value.status === "error" || isBareFailure(value);
};

const onlySaysCancelled = (text: unknown): boolean =>
  isString(text) && text.length < CANCELLED_CHARS && CANCELLED.test(text) && !text.replace(CANCELLED, "").replace(AROUND_CANCELLED, "");

const saysCancelled = (value: unknown): boolean => {
  if (!isObject(value)) return onlySaysCancelled(value);
  const error = value.error as Bag | undefined;
  return [error, value.reason, value.code, error?.code ?? error?.message].some(onlySaysCancelled);
};

/** assistant-ui turns every failure into `isError` and a text. */
const libraryFacts = (text = ""): number => {
  if (text.startsWith("Function parameter validation failed.")) return Fact.Invalid;
  if (/^Tool ".*" is no longer registered$/.test(text)) return Fact.Stale;
  if (text === "Tool execution was cancelled.") return Fact.Cancelled;
  return /\baborted\b|AbortError/.test(text) ? Fact.AbortError : 0;
};

const factsOfOne = (value: unknown): number => {
  let facts = isErrorShaped(value) ? Fact.ErrorShaped : 0;
  if (!isObject(value)) return facts;
  if (value.isError === true) facts |= Fact.IsError;
  if (value.next_action != null) facts |= Fact.NextAction;
  return facts;
};

export const factsOf = ({ value, payload, text }: Shape): number => {
  let facts = factsOfOne(value);
  if (payload !== value) facts |= factsOfOne(payload);
  if (facts & Fact.IsError) facts |= libraryFacts(text);
  if (facts & Fact.ErrorShaped && (saysCancelled(value) || saysCancelled(payload))) facts |= Fact.Cancelled;
  return facts;
};

/** What an error-shaped result says went wrong. JSON is never passed on whole, since its other members are data. */
export const messageOf = ({ value, payload, text }: Shape): string =>
  joinTexts([explain(value), explain(payload), explain(parsed(text))]);

/** `[]`, `{}`, or an object whose only list is empty. */
export const isEmpty = ({ payload }: Shape): boolean => {
  if (isString(payload)) return /^\s*\[\s*\]\s*$/.test(payload);
  if (Array.isArray(payload)) return !payload.length;
  if (!isObject(payload) || isFunction(payload.toJSON)) return false;
  const members = Object.values(payload);
  const lists = members.filter(Array.isArray);
  return !members.length || (lists.length === 1 && !lists[0]!.length);
};
