// Reads how a call settled, and turns it into facts for the core and attributes for the span.

import { Fact } from "../core/facts.js";
import type { Attributes, ToolOptions } from "../types.js";
import { attempt, byteLength, clip, isObject, isString, parseJson, type Bag } from "../util.js";
import { describeError, errorText } from "./errors.js";

const CAPTURE_CHARS = 4096;

/** What a library's adapter saw inside the library, before it was turned into a result. */
export type Inner = [threw: boolean, value: unknown];

const CLASSIFIED = new Map<unknown, number>([
  ["ok", 0],
  ["returned_error", Fact.ErrorShaped | Fact.IsError],
  ["handled", Fact.Expected],
  ["thrown", Fact.Threw],
  ["invalid_input", Fact.Invalid],
  ["cancelled", Fact.Cancelled],
  ["stale", Fact.Stale],
]);

/** assistant-ui turns every failure into `isError` and a text. */
const libraryFacts = (text: string): number => {
  if (text.startsWith("Function parameter validation failed.")) return Fact.Invalid;
  if (/^Tool ".*" is no longer registered$/.test(text)) return Fact.Stale;
  if (text === "Tool execution was cancelled.") return Fact.Cancelled;
  return /\baborted\b|AbortError/.test(text) ? Fact.AbortError : 0;
};

const asObject = (value: unknown): Bag | undefined => {
  const object = isString(value) && /^\s*\{/.test(value) ? parseJson(value) : value;
  return isObject(object) ? object : undefined;
};

export const capture = (value: unknown, fields: boolean | readonly string[]): string | undefined => {
  return attempt(() => {
    if (fields !== true) {
      const object = asObject(value)!;
      value = Object.fromEntries((fields as string[]).map((field) => [field, object[field]]));
    }
    return clip(isString(value) ? value : JSON.stringify(value), CAPTURE_CHARS);
  });
};

/** Both readers return facts. They write the rest on `attributes`, with the `error.type` that an outcome of `thrown` would have. */
export const readThrow = (attributes: Attributes, error: unknown, unregisterReason?: unknown): number => {
  Object.assign(attributes, describeError(error));
  const aborted = attributes["error.type"] === "AbortError" || (unregisterReason !== undefined && error === unregisterReason);
  return Fact.Threw | (aborted ? Fact.AbortError : 0);
};

const partsOf = ({ content }: Bag) => (Array.isArray(content) ? (content as (Bag | undefined)[]) : undefined);
const textOf = (object: Bag) => partsOf(object)?.find((part) => part?.type === "text")?.text;

const readShape = (attributes: Attributes, object?: Bag): number => {
  if (!object) return 0;
  const isError = object.isError === true;
  let facts = isError || object.error || object.ok === false || object.success === false || object.status === "error" ? Fact.ErrorShaped : 0;
  if (isError) {
    const text = textOf(object);
    facts |= Fact.IsError | (isString(text) ? libraryFacts(text) : 0);
    attributes["toolwatch.result.is_error"] = true;
  }
  if (object.next_action != null) {
    facts |= Fact.NextAction;
    attributes["toolwatch.result.next_action"] = true;
  }
  if (partsOf(object)?.some((part) => part?.type && part.type !== "text")) attributes["toolwatch.result.non_text"] = true;
  return facts;
};

const messageOf = (object: Bag) => [object.message, object.error, (object.error as Bag | undefined)?.message, textOf(object)].find(isString);

export const readResult = (attributes: Attributes, result: unknown, input: unknown, options: ToolOptions, inner?: Inner): number => {
  try {
    // A host serialises only objects, and makes a string of anything else.
    const text = isObject(result) ? JSON.stringify(result) : result === undefined ? "" : String(result);
    attributes["toolwatch.result.size"] = byteLength(text ?? "");
  } catch (error) {
    readThrow(attributes, error);
    attributes["error.type"] = "unserializable_result";
    return Fact.Threw;
  }
  const object = asObject(result);
  const own = inner ? inner[1] : result;
  const ownObject = inner && asObject(own);
  let facts = attempt(readShape, attributes, object)! | attempt(readShape, attributes, ownObject)!;

  if (options.classify) {
    const verdict = attempt(() => options.classify!(own, input));
    if (typeof verdict === "boolean") facts = verdict ? facts | Fact.ErrorShaped : facts & ~Fact.ErrorShaped;
    facts = CLASSIFIED.get(verdict) ?? facts;
  }

  // The text of a result that is no error is the user's data.
  if (facts & Fact.ErrorShaped) attributes["exception.message"] = errorText(attempt(messageOf, (ownObject ?? object)!));
  if (options.capture?.result) attributes["gen_ai.tool.call.result"] = capture(own, options.capture.result);
  return facts;
};
