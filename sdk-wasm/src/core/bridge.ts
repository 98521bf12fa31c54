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

const KEPT_HANDLES = 16_384;
/** The core's fuel runs out long before it holds this many values. */
const INDEX_BITS = 21;
const INDEX_MASK = 2 ** INDEX_BITS - 1;
const LASTING_HANDLES = 4096;
/** Without room for lasting handles the core is only slower, so it is worth starting afresh no more often than this. */
const VALIDATIONS_BETWEEN_STARTS = 1000;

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

const ifSmall = (number: number): number => (number === (number & 63) ? number << 3 : 0);

/** What a handle says of its value: the word for its JSON type, and above that a small number or a short array's length. */
const traits = (value: unknown): number => {
  if (isString(value)) return Kind.String;
  if (typeof value === "number") return isFinite(value) ? Kind.Number | ifSmall(value) : Kind.NotJson;
  if (Array.isArray(value)) return Kind.Array | ifSmall(value.length);
  if (isObject(value)) return isFunction(value.toJSON) ? Kind.NotJson : Kind.Object;
  if (typeof value === "boolean") return Kind.Boolean;
  return value === null ? Kind.Null : Kind.NotJson;
};

export const connect = (instantiate: Instantiate): Core => {
  // A handle's index is a place here: first the words, then the parts of schemas, which last as
  // long as this instance, and then what lasts for one call into the core.
  const values = Array<unknown>(LASTING_HANDLES);
  /** A schema keeps its handle. So does a string that lasts, wherever it is met: a word's says which word it is. */
  const known = new Map<unknown, number>();
  let lasting = 1;
  let held = LASTING_HANDLES;
  /** A value lasts if it was found through handles that do. `through` has the bits of them all. */
  const hold = (value: unknown, through = LASTING_HANDLES) => {
    if (value === undefined) return 0;
    let handle = (isString(value) || !through) && known.get(value);
    if (!handle) {
      const index = ((through & INDEX_MASK) | lasting) < LASTING_HANDLES ? lasting++ : held++;
      values[index] = value;
      handle = index | (traits(value) << INDEX_BITS);
      if (index < LASTING_HANDLES) known.set(value, handle);
    }
    return handle;
  };
  for (const word of WORDS.split(" ")) hold(word, 0);
  const at = <T = Bag>(handle: number) => values[handle & INDEX_MASK] as T;
  // Emptying the slots keeps the array's room for the next call, unless an unusual one made it large.
  const release = () => {
    if (held > KEPT_HANDLES) {
      values.length = LASTING_HANDLES;
      held = LASTING_HANDLES;
    }
    while (held > LASTING_HANDLES) values[--held] = 0;
  };
  /** The keys and values of the last attributes that were encoded. */
  let members: unknown[];
  let lastName: unknown;
  const encoder = new TextEncoder();
  let root: Bag, pointer: string, keyword: string, request: Uint8Array<ArrayBuffer>;
  let checksFormats = false;
  let busy = false;
  let validations = 0;

  const core = instantiate({
    host: {
      write_members(handle: number, into: number) {
        const object = at(handle);
        let repeated = 0;
        let index = 0;
        for (const key in object) {
          if (!Object.prototype.hasOwnProperty.call(object, key) || object[key] === undefined) continue;
          if (members[index] === key && members[index + 1] === object[key] && index < 64) repeated |= 1 << (index / 2);
          members[index++] = key;
          members[index++] = object[key];
        }
        if (members.length > index) members.length = index;
        integers[into / 4] = hold(members);
        integers[into / 4 + 1] = repeated;
      },
      number: (value: number) => +at<number>(value),
      size(handle: number) {
        const value = at<string | unknown[]>(handle);
        return (isString(value) && /[\ud800-\udfff]/.test(value) ? [...value] : value).length;
      },
      item: (array: number, index: number) => hold(at<unknown[]>(array)[index], array | index),
      keys(handle: number) {
        const object = at(handle);
        const keys = [];
        for (const key in object) if (Object.prototype.hasOwnProperty.call(object, key) && object[key] !== undefined) keys.push(key);
        return hold(keys, handle);
      },
      get: (object: number, key: number) => (Object.hasOwn(at(object), at<string>(key)) ? hold(at(object)[at<string>(key)], object | key) : 0),
      same: (left: number, right: number) => +(at<unknown>(left) === at<unknown>(right)),
      matches: (pattern: number, text: number) => verdictOf(isString(at<unknown>(pattern)) ? matches(at(pattern), at(text)) : undefined),
      has_format: (format: number, text: number) => verdictOf(!checksFormats || hasFormat(at<unknown>(format), at(text))),
      dialect: (address: number) => dialect(at<unknown>(address)),
      resolve: (schema: number) => hold(resolve(root, at(schema)), schema),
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
      write_text(handle: number, into: number, room: number) {
        // Most strings are short ASCII, where a loop beats the call into the browser.
        const text = `${at<unknown>(handle)}`;
        const end = text.length < 64 && text.length <= room ? text.length : 0;
        let seen = 0;
        for (let index = 0; index < end; index++) {
          const code = text.charCodeAt(index);
          memory[into + index] = code;
          seen |= code;
        }
        return end && seen < 128 ? end : encoder.encodeInto(text, memory.subarray(into, into + room)).written;
      },
      take_request(from: number, length: number) {
        request = memory.slice(from, from + length);
      },
      write_record(records: number, index: number, into: number) {
        const { name, attributes, events, startTime, endTime, ids } = at<Span[]>(records)[index]!;
        floats[into / 8] = startTime;
        floats[into / 8 + 1] = endTime;
        into = into / 4 + 4;
        integers[into++] = name === lastName ? 0 : hold(name);
        lastName = name;
        integers[into++] = hold(attributes);
        integers[into++] = hold(attributes["error.type"]);
        integers[into++] = hold(events);
        for (let word = 0; word < 8; word++) integers[into++] = word < ids.length ? ids[word]! : 0;
      },
    },
  });
  const memory = new Uint8Array(core.memory.buffer);
  const integers = new Int32Array(core.memory.buffer);
  const floats = new Float64Array(core.memory.buffer);

  const judge = (schema: unknown, input: unknown) => core.validate(hold(schema, 0), hold(input));

  return {
    validate(schema, input, formats) {
      if (busy) return UNCHECKED; // A getter of one input has called another tool.
      busy = true;
      root = schema as Bag;
      checksFormats = !!formats;
      renewSteps();
      const verdict = attempt(judge, schema, input);
      busy = false;
      release();
      const crowded = ++validations >= VALIDATIONS_BETWEEN_STARTS && lasting === LASTING_HANDLES;
      // A throw leaves the module's stack where it was.
      if (crowded || verdict === undefined) Object.assign(this, connect(instantiate));
      return NO_FAULT[verdict ?? 0] ?? ["failed", clip(pointer, 256), keyword];
    },
    decide: (facts, elapsedMs, deadlineMs) => OUTCOMES[core.decide(facts, elapsedMs, deadlineMs)]!,
    encode(resource, records, limit) {
      lastName = undefined;
      members = [];
      const count = core.encode(hold(resource), hold(records), limit);
      release();
      return [request, count];
    },
  };
};
