// Reads how a call settled, and turns it into facts for the core and attributes for the span.

import { config } from "../config.js";
import { Fact } from "../core/facts.js";
import type { Attributes } from "../types.js";
import { attempt, byteLength, isObject } from "../util.js";
import type { ActiveCall } from "./call.js";
import { capture } from "./capture.js";
import { describeError, errorText } from "./errors.js";
import { factsOf, isEmpty, messageOf, open, type Shape } from "./shape.js";

const CLASSIFIED = new Map<unknown, number>([
  ["ok", 0],
  ["returned_error", Fact.ErrorShaped | Fact.IsError],
  ["handled", Fact.Expected],
  ["thrown", Fact.Threw],
  ["invalid_input", Fact.Invalid],
  ["cancelled", Fact.Cancelled],
  ["stale", Fact.Stale],
]);
const UNREADABLE: Shape = { value: undefined, payload: undefined };

const askApp = (call: ActiveCall, value: unknown, thrown: boolean): unknown =>
  config.classify && attempt(() => config.classify!(value, call.input, { tool: call.tool.name, thrown }));

/** The facts of a result once the tool's hook, or else the app's, has had its say. */
const classified = (call: ActiveCall, result: unknown, facts: number): number => {
  const { options } = call;
  let verdict: unknown = options.classify && attempt(() => options.classify!(result, call.input));
  if (typeof verdict !== "boolean" && !CLASSIFIED.has(verdict)) verdict = askApp(call, result, false);
  if (verdict === true) return facts | Fact.ErrorShaped;
  if (verdict === false) return facts & ~(Fact.ErrorShaped | Fact.Cancelled);
  return CLASSIFIED.get(verdict) ?? facts;
};

const readThrow = (call: ActiveCall, attributes: Attributes, error: unknown): number => {
  // `true` and `false` speak of a result's shape, so they leave a throw as it is.
  const said = CLASSIFIED.get(askApp(call, error, true));
  if (said === CLASSIFIED.get("ok")) return 0;
  Object.assign(attributes, describeError(error));
  const reason: unknown = call.tool.signal?.reason;
  const aborted = attributes["error.type"] === "AbortError" || (reason !== undefined && error === reason);
  return said ?? Fact.Threw | (aborted ? Fact.AbortError : 0);
};

/** A host serialises only objects, and makes a string of anything else. Throws where the host would. */
const sizeOf = (result: unknown): number => {
  if (result === undefined) return 0;
  return byteLength((isObject(result) ? JSON.stringify(result) : String(result)) ?? "");
};

const readResult = (call: ActiveCall, attributes: Attributes, result: unknown): number => {
  const { inner, options } = call;
  const shape = attempt(open, result) ?? UNREADABLE;
  const seen = attempt(factsOf, shape) ?? 0;
  // A throw that an adapter saw counts only if the library then failed the call.
  if (inner?.threw && seen & Fact.ErrorShaped) return readThrow(call, attributes, inner.value);
  try {
    attributes["toolwatch.result.size"] = sizeOf(result);
  } catch (error) {
    Object.assign(attributes, describeError(error), { "error.type": "unserializable_result" });
    return Fact.Threw;
  }

  // With an adapter, the tool's own result is judged as well as what the library made of it.
  const own = inner && !inner.threw ? inner.value : result;
  const ownShape = own === result ? shape : (attempt(open, own) ?? UNREADABLE);
  const ownSeen = own === result ? seen : (attempt(factsOf, ownShape) ?? 0);
  if ((seen | ownSeen) & Fact.IsError) attributes["toolwatch.result.is_error"] = true;
  if ((seen | ownSeen) & Fact.NextAction) attributes["toolwatch.result.next_action"] = true;
  if (shape.nonText) attributes["toolwatch.result.non_text"] = true;
  if (options.capture?.result) attributes["gen_ai.tool.call.result"] = capture(own, options.capture.result);

  const facts = classified(call, own, seen | ownSeen);
  // The text of a result that is no error is the user's data. One that the app calls a refusal keeps its reason.
  const isRefusal = (seen | ownSeen) & Fact.ErrorShaped && facts & (Fact.Expected | Fact.Invalid | Fact.Stale | Fact.Cancelled | Fact.Threw);
  if (facts & Fact.ErrorShaped || isRefusal) {
    const failed = seen & Fact.ErrorShaped && !(ownSeen & Fact.ErrorShaped) ? shape : ownShape;
    attributes["exception.message"] = errorText(attempt(messageOf, failed));
  } else if (attempt(isEmpty, ownShape)) {
    attributes["toolwatch.result.empty"] = true;
  }
  return facts;
};

/** Returns the facts of what the tool gave or `threw`. The rest goes on `attributes`, with the `error.type` that `thrown` would have. */
export const readEnding = (call: ActiveCall, attributes: Attributes, value: unknown, threw?: boolean): number =>
  threw ? readThrow(call, attributes, value) : readResult(call, attributes, value);
