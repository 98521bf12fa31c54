// What is recorded of an error. Messages are the only text from a call that leaves by default.

import { config } from "../config.js";
import type { Attributes } from "../types.js";
import { attempt, clip, isObject, isString } from "../util.js";

const MESSAGE_CHARS = 1024;
const STACK_CHARS = 4096;
const CAUSES = 5;

/** A frame of an inline script holds the page's whole address, so addresses lose their query and hash. */
export const errorText = (text: unknown, limit = MESSAGE_CHARS): string | undefined => {
  if (config.errorMessages === false || !isString(text) || !text) return undefined;
  return clip(text, limit).replace(/(\/[^\s?#]*)[?#]\S*?((?::\d+:\d+)?[)"']?)(?=\s|$)/g, "$1$2");
};

export const errorType = (error: unknown): string => {
  if (!isObject(error)) return error === null ? "null" : typeof error;
  // A subclass that sets no name inherits "Error". Only an error's name is a type: elsewhere it is data.
  const name = isString(error.message) && error.name !== "Error" && error.name;
  return clip(`${name || error.constructor?.name || "Object"}`, 128);
};

const messageOf = (error: unknown): unknown =>
  isObject(error) ? error.message : error === undefined ? undefined : String(error);

export const describeError = (error: unknown): Attributes => {
  const type = attempt(() => errorType(error)) ?? "Object";
  const attributes: Attributes = { "error.type": type, "exception.type": type };
  attempt(() => {
    attributes["exception.message"] = errorText(messageOf(error));
    if (!isObject(error)) return;
    attributes["exception.stacktrace"] = errorText(error.stack, STACK_CHARS);
    const causes: string[] = [];
    for (let cause = error.cause; cause != null && causes.length < CAUSES; cause = (cause as Error).cause) {
      causes.push(`${errorType(cause)}: ${messageOf(cause) ?? ""}`);
    }
    attributes["toolwatch.exception.cause"] = errorText(causes.join("\n"));
  });
  return attributes;
};
