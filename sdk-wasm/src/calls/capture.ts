// The arguments and results that an app asks to have recorded.

import { attempt, clip, isString, type Bag } from "../util.js";
import { parsed } from "./shape.js";

const CAPTURE_CHARS = 4096;

const pick = (object: Bag, fields: readonly string[]): Bag => Object.fromEntries(fields.map((field) => [field, object[field]]));

export const capture = (value: unknown, fields: true | readonly string[]): string | undefined =>
  attempt(() => {
    const kept = fields === true ? value : pick(parsed(value) as Bag, fields);
    return clip(isString(kept) ? kept : JSON.stringify(kept), CAPTURE_CHARS);
  });
