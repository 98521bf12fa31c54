// The JavaScript side of the core. `core/src/wasm.rs` names the imports and exports, and
// `core/src/host.rs` says what each import must do.

import { WORDS } from "../generated/wasm.js";
import type { Span } from "../ids.js";
import type { Attributes, Outcome } from "../types.js";
import { attempt, clip, isFunction, isObject, isString, parseJson, type Bag } from "../util.js";
import { OUTCOMES } from "./facts.js";
import { hasFormat } from "./formats.js";
import { matches, renewSteps } from "./pattern.js";
import { dialect, resolve } from "./references.js";

export interface Exports {
  memory: { buffer: ArrayBuffer };
  validate(schema: number, input: number): number;
  decide(facts: number, elapsedMs: number, deadlineMs: number): number;
  encode(resource: number, records: number, limit: number): number;
}

/** Makes an instance of the core: the wasm module, or its translation to JavaScript. */
export type Instantiate = (imports: WebAssembly.Imports) => Exports;

export type Validation = readonly [result: "unchecked" | "passed" | "coerced" | "failed", pointer?: string, keyword?: string];
export const UNCHECKED: Validation = ["unchecked"];
/** In the order of the core's enum, which ends with `Failed`. */
const NO_FAULT: readonly Validation[] = [UNCHECKED, ["passed"], ["coerced"]];

export interface Core {
  /** With `formats`, dates and times are checked too. */
  validate(schema: unknown, input: unknown, formats?: boolean): Validation;
  decide(facts: number, elapsedMs: number, deadlineMs: number): Outcome;
  /** A request of about `limit` bytes at most, and how many of the first `records` it holds. */
  encode(resource: Attributes, records: readonly Span[], limit: number): [Uint8Array<ArrayBuffer>, number];
}

/** The core's `Verdict`. */
const verdictOf = (holds: boolean | undefined): number => {
  if (holds === undefined) return 1;
  return holds ? 2 : 0;
};

/** The handles of the first words in `core/src/word.rs`. */
const enum Kind {
  NotJson,
  Null,
  Boolean,
  Number,
  String,
  Array,
  Object,
}

const kindOf = (value: unknown): Kind => {
  if (isString(value)) return Kind.String;
  if (typeof value === "number") return isFinite(value) ? Kind.Number : Kind.NotJson;
  if (Array.isArray(value)) return Kind.Array;
  if (isObject(value)) return isFunction(value.toJSON) ? Kind.NotJson : Kind.Object;
  if (typeof value === "boolean") return Kind.Boolean;
  return value === null ? Kind.Null : Kind.NotJson;
};

export const connect = (instantiate: Instantiate): Core => {
  // A handle is a place in this list: nothing, the words, and then what is held for one call into the core.
  const values: unknown[] = [undefined, ...WORDS.split(" ")];
  const fixedHandles = new Map(values.map((value, handle) => [value, handle]));
  const hold = (value: unknown) => fixedHandles.get(value) ?? values.push(value) - 1;
  const at = <T = Bag>(handle: number) => values[handle] as T;
  const release = () => {
    values.length = fixedHandles.size;
  };
  const encoder = new TextEncoder();
  let root: Bag, pointer: string, keyword: string, request: Uint8Array<ArrayBuffer>;
  let checksFormats = false;
  let busy = false;

  const core = instantiate({
    host: {
      kind: (value: number) => kindOf(at(value)),
      number: (value: number) => +at<number>(value),
      size(handle: number) {
        const value = at<string | unknown[]>(handle);
        return (isString(value) && /[\ud800-\udfff]/.test(value) ? [...value] : value).length;
      },
      item: (array: number, index: number) => hold(at<unknown[]>(array)[index]),
      keys: (object: number) => hold(Object.keys(at(object)).filter((key) => at(object)[key] !== undefined)),
      get(object: number, key: number) {
        const isThere = kindOf(at(object)) === Kind.Object && Object.hasOwn(at(object), at<string>(key));
        return isThere ? hold(at(object)[at<string>(key)]) : 0;
      },
      same: (left: number, right: number) => +(at<unknown>(left) === at<unknown>(right)),
      matches: (pattern: number, text: number) => verdictOf(isString(at<unknown>(pattern)) ? matches(at(pattern), at(text)) : undefined),
      has_format: (format: number, text: number) => verdictOf(!checksFormats || hasFormat(at<unknown>(format), at(text))),
      dialect: (address: number) => dialect(at<unknown>(address)),
      resolve: (schema: number) => hold(resolve(root, at(schema))),
      parse_member(object: number, key: number) {
        const text = at(object)[at<string>(key)];
        const parsed = isString(text) && parseJson(text);
        return isObject(parsed) ? hold({ ...at<Bag>(object), [at<string>(key)]: parsed }) : 0;
      },
      blame(word: number) {
        keyword = at(word);
        pointer = "";
      },
      blame_within(key: number, index: number) {
        pointer = `/${key ? at<string>(key).replaceAll("~", "~0").replaceAll("/", "~1") : index}${pointer}`;
      },
      write_text: (text: number, into: number, room: number) => encoder.encodeInto(at(text), memory.subarray(into, into + room)).written,
      take_request(from: number, length: number) {
        request = memory.slice(from, from + length);
      },
      write_record(records: number, index: number, into: number) {
        const { name, attributes, events, startTime, endTime, ids } = at<Span[]>(records)[index]!;
        const handles = [name, attributes, attributes["error.type"], events].map(hold);
        const [parentHigh = 0, parentLow = 0] = ids.slice(6);
        new Float64Array(memory.buffer, into).set([startTime, endTime]);
        new Int32Array(memory.buffer, into + 16).set([...handles, ...ids.slice(0, 6), parentHigh, parentLow]);
      },
    },
  });
  const memory = new Uint8Array(core.memory.buffer);

  return {
    validate(schema, input, formats) {
      if (busy) return UNCHECKED; // A getter of one input has called another tool.
      busy = true;
      root = schema as Bag;
      checksFormats = !!formats;
      renewSteps();
      const verdict = attempt(() => core.validate(hold(schema), hold(input)));
      busy = false;
      release();
      // A throw leaves the module's stack where it was.
      if (verdict === undefined) Object.assign(this, connect(instantiate));
      return NO_FAULT[verdict ?? 0] ?? ["failed", clip(pointer, 256), keyword];
    },
    decide: (facts, elapsedMs, deadlineMs) => OUTCOMES[core.decide(facts, elapsedMs, deadlineMs)]!,
    encode(resource, records, limit) {
      const count = core.encode(hold(resource), hold(records), limit);
      release();
      return [request, count];
    },
  };
};
