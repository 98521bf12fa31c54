// Puts an error that is a plain value into words. Only the members that say what went wrong are
// read: any other may be the user's data.

import { isObject, isString } from "../util.js";

/** From the general to the particular, as they are joined. */
const TELLING = ["code", "errorCode", "error_code", "error", "message", "msg", "errorMessage", "error_message", "error_description", "reason", "failureReason", "failure_reason", "why", "detail", "details", "errors", "cause"];
const NUMBERED = { code: ["code", "errorCode", "error_code", "error"], status: ["status", "statusCode"] };
const LISTED_ERRORS = 3;
/** Enough for `{error: {errors: [{message}]}}`, and an end to circles. */
const DEPTH = 4;

/** Joins the texts, and leaves out each that another one holds. */
export const joinTexts = (texts: (string | undefined)[], separator = ": "): string => {
  const distinct = [...new Set(texts)].filter((text): text is string => !!text);
  return distinct.filter((text) => !distinct.some((other) => other !== text && other.includes(text))).join(separator);
};

/** `unavailable: Shop answered 503`, or `Out of stock (code 409)`. Empty if the value says nothing. */
export const explain = (value: unknown, depth = DEPTH): string => {
  if (isString(value)) return value;
  if (!isObject(value) || !depth) return "";
  if (Array.isArray(value)) {
    const entries = value.slice(0, LISTED_ERRORS).map((entry) => explain(entry, depth - 1));
    return joinTexts(entries, "; ");
  }
  const text = joinTexts(TELLING.map((key) => explain(value[key], depth - 1)));
  const numbers = Object.entries(NUMBERED).map(([label, keys]) => {
    const number = keys.map((key) => value[key]).find((member) => typeof member === "number" && member);
    return number && !text.includes(`${number}`) ? `${label} ${number}` : undefined;
  });
  const numbered = joinTexts(numbers, ", ");
  return text && numbered ? `${text} (${numbered})` : text || numbered;
};
