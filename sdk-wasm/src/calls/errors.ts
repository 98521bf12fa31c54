// What is recorded of something thrown. Messages are the only text from a call that leaves by default.

import { config } from "../config.js";
import type { Attributes } from "../types.js";
import { attempt, clip, isObject, isString, type Bag } from "../util.js";
import { explain, joinTexts } from "./message.js";

const MESSAGE_CHARS = 1024;
const STACK_CHARS = 4096;
const CODE_CHARS = 128;
const CAUSE_CHARS = 400;
const CAUSES = 5;
/** An address's path; its query or hash; and what may follow that, such as a frame's line and column. */
const QUERY = /(\/[^\s?#]*)[?#]\S*?((?::\d+:\d+)?[)"']?)(?=\s|$)/g;
/** The address of a `data:` script, which is the whole script, and the frame's line and column. */
const DATA_URL = /([ (@]data:)[a-z]*\/.*?(:\d+:\d+\)?)?$/gm;

/** A frame of an inline script holds the page's whole address, so addresses lose their query and hash. */
export const errorText = (text: unknown, limit = MESSAGE_CHARS): string | undefined => {
  if (config.errorMessages === false || !isString(text) || !text) return undefined;
  return clip(text, limit).replace(QUERY, "$1$2");
};

export const errorType = (error: unknown): string => {
  if (!isObject(error)) return error === null ? "null" : typeof error;
  // A subclass that sets no name inherits "Error". Only an error's name is a type: elsewhere it is data.
  const name = isString(error.message) && error.name !== "Error" && error.name;
  return clip(`${name || error.constructor?.name || "Object"}`, 128);
};

/** Also true of an error from another frame. */
const isError = (value: unknown): value is Bag & { stack: unknown } => value instanceof Error || (isObject(value) && isString(value.stack));

const messageOf = (error: unknown): string => {
  if (!isObject(error)) return error === undefined ? "" : String(error);
  if (isError(error)) return isString(error.message) ? error.message : "";
  if (error instanceof Response) return `HTTP ${error.status}`;
  if (error instanceof Event) {
    const target = error.target ? ` on ${error.target.constructor.name}` : "";
    // A custom event's `detail` is the app's data.
    const { message, code, reason } = error as Bag;
    return joinTexts([`${error.type} event${target}`, explain({ message, code, reason })]);
  }
  return explain(error);
};

/** What sets apart errors with one message, as HTTP clients and SDKs throw them. A `DOMException`'s code only repeats its name. */
const codeOf = (error: unknown): string => {
  if (!isError(error) || error instanceof DOMException) return "";
  const status = error.status ?? error.statusCode ?? (error.response as Bag | undefined)?.status;
  const codes = [error.code, status].filter((code) => isString(code) || typeof code === "number");
  return joinTexts(codes.map(String), " ");
};

const causeOf = (error: unknown): unknown => {
  if (!isObject(error)) return undefined;
  return error.cause ?? (error instanceof AggregateError ? error.errors[0] : undefined);
};

/** A line for each cause, from the outermost to the root. */
const causesOf = (error: unknown): string | undefined => {
  const chain = new Set([error]);
  for (let cause = causeOf(error); cause != null && !chain.has(cause) && chain.size <= CAUSES; cause = causeOf(cause)) chain.add(cause);
  const lines = [...chain].slice(1).map((cause) => {
    const said = joinTexts([codeOf(cause), messageOf(cause)]);
    return errorText(said ? `${errorType(cause)}: ${said}` : errorType(cause), CAUSE_CHARS)?.replace(/\s*[\r\n]\s*/g, " ");
  });
  return lines.filter(isString).join("\n") || undefined;
};

/** A long message or address is cut by itself, or it would push the frames behind it past the limit. */
const stackOf = (error: unknown): string | undefined => {
  if (!isObject(error) || !isString(error.stack)) return undefined;
  const message = isString(error.message) ? error.message : "";
  const lines = error.stack.replace(message, () => clip(message, MESSAGE_CHARS)).replace(DATA_URL, "$1…$2").split("\n");
  return errorText(lines.map((line) => errorText(line)).join("\n"), STACK_CHARS);
};

/** Each part is read on its own, since any getter of the page may throw. */
export const describeError = (error: unknown): Attributes => {
  const type = attempt(errorType, error) ?? "Object";
  return {
    "error.type": type,
    "exception.type": type,
    "exception.message": errorText(attempt(messageOf, error)),
    "exception.stacktrace": attempt(stackOf, error),
    "toolwatch.exception.code": errorText(attempt(codeOf, error), CODE_CHARS),
    "toolwatch.exception.cause": attempt(causesOf, error),
  };
};
