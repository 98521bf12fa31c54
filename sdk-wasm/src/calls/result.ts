// Reads how a call settled, and turns it into facts for the core and attributes for the span.

import { Fact } from "../core/facts.js";
import type { Attributes, ToolOptions } from "../types.js";
import { attempt, byteLength, clip, isObject, isString, parseJson, type Bag } from "../util.js";
import { describeError, errorText } from "./errors.js";

const CAPTURE_CHARS = 4096;

export interface Settlement {
  facts: number;
  attributes: Attributes;
  /** `error.type`, if the outcome is `thrown`. */
  thrownType?: string;
}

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

export const readThrow = (error: unknown, unregisterReason?: unknown): Settlement => {
  const attributes = describeError(error);
  const thrownType = attributes["exception.type"] as string;
  const aborted = thrownType === "AbortError" || (unregisterReason !== undefined && error === unregisterReason);
  return { facts: Fact.Threw | (aborted ? Fact.AbortError : 0), attributes, thrownType };
};

export const readResult = (result: unknown, input: unknown, options: ToolOptions, inner?: Inner): Settlement => {
  let text: string | undefined;
  try {
    // A host serialises only objects, and makes a string of anything else.
    text = isObject(result) ? JSON.stringify(result) : result === undefined ? "" : String(result);
  } catch (error) {
    return { facts: Fact.Threw, attributes: describeError(error), thrownType: "unserializable_result" };
  }
  const attributes: Attributes = { "toolwatch.result.size": byteLength(text ?? "") };
  let facts = 0;
  let messages: unknown[] | undefined;

  for (const value of inner ? [result, inner[1]] : [result]) {
    attempt(() => {
      const object = asObject(value);
      if (!object) return;
      const { isError, error, content } = object;
      const parts = (Array.isArray(content) ? content : []) as (Bag | undefined)[];
      const said = parts.find((part) => part?.type === "text")?.text;
      if (isError === true || error || object.ok === false || object.success === false || object.status === "error") {
        facts |= Fact.ErrorShaped;
      }
      messages = [object.message, error, (error as Bag | undefined)?.message, said];
      if (isError === true) {
        facts |= Fact.IsError | (isString(said) ? libraryFacts(said) : 0);
        attributes["toolwatch.result.is_error"] = true;
      }
      if (object.next_action != null) {
        facts |= Fact.NextAction;
        attributes["toolwatch.result.next_action"] = true;
      }
      if (parts.some((part) => part?.type && part.type !== "text")) attributes["toolwatch.result.non_text"] = true;
    });
  }

  const own = inner ? inner[1] : result;
  const verdict = options.classify && attempt(() => options.classify!(own, input));
  if (typeof verdict === "boolean") facts = verdict ? facts | Fact.ErrorShaped : facts & ~Fact.ErrorShaped;
  facts = CLASSIFIED.get(verdict) ?? facts;

  // The text of a result that is no error is the user's data.
  if (facts & Fact.ErrorShaped) attributes["exception.message"] = errorText(messages?.find(isString));
  if (options.capture?.result) attributes["gen_ai.tool.call.result"] = capture(own, options.capture.result);
  return { facts, attributes };
};
