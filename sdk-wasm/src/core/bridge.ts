// The JavaScript side of the core. `core/src/wasm.rs` names the imports and exports, and
// `core/src/host.rs` says what each import must do.

import { WORDS } from "../generated/wasm.js";
import type { Attributes, Outcome, SpanRecord } from "../types.js";
import { attempt, clip, isObject, isString, parseJson, type Bag } from "../util.js";
import { OUTCOMES, VALIDATIONS } from "./facts.js";
import { matches } from "./pattern.js";
import { dialect, resolve } from "./references.js";

export interface Exports {
  memory: { buffer: ArrayBuffer };
  v(schema: number, input: number): number;
  d(facts: number, elapsedMs: number, deadlineMs: number): number;
  e(resource: number, records: number, limit: number): number;
}

/** Makes an instance of the core: the wasm module, or its translation to JavaScript. */
export type Instantiate = (imports: WebAssembly.Imports) => Exports;

export type Validation = readonly [result: (typeof VALIDATIONS)[number], pointer?: string, keyword?: string];
export const UNCHECKED: Validation = ["unchecked"];

export interface Core {
  validate(schema: unknown, input: unknown): Validation;
  decide(facts: number, elapsedMs: number, deadlineMs: number): Outcome;
  /** A request of about `limit` bytes at most, and how many of the first `records` it holds. */
  encode(resource: Attributes, records: readonly SpanRecord[], limit: number): [Uint8Array<ArrayBuffer>, number];
}

const KEPT_HANDLES = 16_384;

export function connect(instantiate: Instantiate): Core {
  // A handle is an index here. The words stay; the rest lasts for one call into the core.
  const values: unknown[] = [undefined, ...WORDS.split(" ")];
  const words = new Map(values.map((word, handle) => [word, handle]));
  let held = words.size;
  const hold = (value: unknown) => (value === undefined ? 0 : ((values[held] = value), held++));
  const at = <T = Bag>(handle: number) => values[handle] as T;
  // Emptying the slots keeps the array's room for the next call, unless an unusual one made it large.
  const release = () => {
    values.fill(undefined, words.size, held);
    if (held > KEPT_HANDLES) values.length = words.size;
    held = words.size;
  };
  const encoder = new TextEncoder();
  let root: Bag, pointer: string, keyword: string, request: Uint8Array<ArrayBuffer>;
  let busy = false;

  const core = instantiate({
    h: {
      a(handle: number) {
        const value = values[handle];
        if (isString(value)) return 4;
        if (typeof value === "number") return isFinite(value) ? 3 : 0;
        if (isObject(value)) return Array.isArray(value) ? 5 : typeof value.toJSON === "function" ? 0 : 6;
        return value === null ? 1 : typeof value === "boolean" ? 2 : 0;
      },
      b: (value: number) => words.get(values[value]) ?? 0,
      c: (value: number) => +at<number>(value),
      d(handle: number) {
        const value = at<string | unknown[]>(handle);
        return (isString(value) ? value.replace(/[\ud800-\udbff][\udc00-\udfff]/g, "_") : value).length;
      },
      e: (array: number, index: number) => hold(at(array)[index]),
      f(handle: number) {
        const object = at(handle);
        const keys = Object.keys(object);
        return hold(Object.values(object).includes(undefined) ? keys.filter((key) => object[key] !== undefined) : keys);
      },
      g(handle: number, key: number) {
        const object = values[handle];
        return isObject(object) && Object.hasOwn(object, at<string>(key)) ? hold(object[at<string>(key)]) : 0;
      },
      h: (left: number, right: number) => +(values[left] === values[right]),
      i(pattern: number, text: number) {
        const found = isString(values[pattern]) ? matches(at(pattern), at(text)) : undefined;
        return found ? 2 : found === false ? 0 : 1;
      },
      j: (address: number) => dialect(values[address]),
      k: (schema: number) => hold(resolve(root, at(schema))),
      l(object: number, key: number) {
        const text = at(object)[at<string>(key)];
        const parsed = isString(text) && parseJson(text);
        return isObject(parsed) ? hold({ ...at<Bag>(object), [at<string>(key)]: parsed }) : 0;
      },
      m(word: number) {
        keyword = at(word);
        pointer = "";
      },
      n(key: number, index: number) {
        pointer = `/${key ? at<string>(key).replaceAll("~", "~0").replaceAll("/", "~1") : index}${pointer}`;
      },
      o(handle: number, into: number, room: number) {
        // Most strings are short ASCII, where a loop beats the call into the browser.
        const text = `${values[handle]}`;
        for (let index = 0; index < text.length; index++) {
          const unit = text.charCodeAt(index);
          if (unit > 127 || index > 63 || index >= room) {
            return encoder.encodeInto(text, memory.subarray(into, into + room)).written;
          }
          memory[into + index] = unit;
        }
        return text.length;
      },
      p(from: number, length: number) {
        request = memory.slice(from, from + length);
      },
    },
  });
  const memory = new Uint8Array(core.memory.buffer);

  return {
    validate(schema, input) {
      if (busy) return UNCHECKED; // A getter of one input has called another tool.
      busy = true;
      root = schema as Bag;
      const verdict = attempt(() => core.v(hold(schema), hold(input)));
      busy = false;
      release();
      // A throw through the module skips the code that restores its stack, so start afresh.
      if (verdict === undefined) Object.assign(this, connect(instantiate));
      const result = VALIDATIONS[verdict ?? 0]!;
      return result === "failed" ? [result, clip(pointer, 256), keyword] : [result];
    },
    decide: (facts, elapsedMs, deadlineMs) => OUTCOMES[core.d(facts, elapsedMs, deadlineMs)]!,
    encode(resource, records, limit) {
      const count = core.e(hold(resource), hold(records), limit);
      release();
      return [request, count];
    },
  };
}
