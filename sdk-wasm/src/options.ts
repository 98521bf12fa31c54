// Reads options as people write them. They come from templates and untyped code, so any value can
// be text or null. What cannot be understood is named in the console, and never turns tracking on.

import { warn } from "./config.js";
import type { Options, ToolOptions } from "./types.js";
import { clip, isObject, isString, type Bag } from "./util.js";

/** Gives the value to use, or `undefined` for the default. */
type Reader = (value: unknown, name: string) => unknown;

const YES = /^\s*(true|1|yes|on|granted)\s*$/i;
const NO = /^\s*(false|0|no|off|denied)\s*$/i;
const USER_CHARS = 256;

const textOf = (value: unknown): string => (isObject(value) ? "" : String(value));

/** A privacy switch is on only when it plainly says so. */
export const readPrivacySwitch = (value: unknown, name: string): boolean => {
  if (YES.test(textOf(value))) return true;
  if (!NO.test(textOf(value))) warn(`${name} is neither true nor false, so it counts as false`);
  return false;
};

/** As in HTML, an attribute with no value is on. */
const readSwitch: Reader = (value) => (value === null ? undefined : !NO.test(textOf(value)));

export const readUser = (value: unknown): string | null => {
  if (isString(value) || Number.isFinite(value) || typeof value === "bigint") return clip(String(value), USER_CHARS) || null;
  if (value !== null && value !== undefined) warn("a user's id must be a string, so none is sent");
  return null;
};

const numberUpTo = (most: number, wanted: string): Reader => (value, name) => {
  if (value === null || (isString(value) && !value.trim())) return undefined;
  const number = Number(value);
  if (number >= 0 && number <= most) return number;
  warn(`${name} must be ${wanted}, so its default is used`);
  return undefined;
};

const asGiven: Reader = (value) => value ?? undefined;
const readDeadline = numberUpTo(Infinity, "a number of milliseconds");
const readSampleRate = numberUpTo(1, "a number from 0 to 1");

/** The members of `given` that are known and set. `path` is where it lies in the options. */
const readMembers = (readers: Record<string, Reader>, given: unknown, path: string): Bag => {
  const members: Bag = {};
  for (const [key, value] of Object.entries(given ?? {})) {
    if (!Object.hasOwn(readers, key)) warn(`unknown option "${path}${key}" is ignored`);
    else if (value !== undefined) members[key] = readers[key]!(value, path + key);
  }
  return withoutUnset(members);
};

export const withoutUnset = <T extends object>(object: T): T =>
  Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined)) as T;

const readCaptured: Reader = (value, name) => (Array.isArray(value) ? value : readPrivacySwitch(value, name));

const readCapture: Reader = (value, name) => {
  if (isObject(value)) return readMembers({ arguments: readCaptured, result: readCaptured }, value, `${name}.`);
  if (value) warn(`${name} must be { arguments, result }, so nothing is captured`);
  return {};
};

const TOOL_OPTIONS = {
  deadlineMs: readDeadline,
  routes: (value) => (isString(value) ? [value] : (value ?? undefined)),
  isCurrent: asGiven,
  classify: asGiven,
  capture: readCapture,
  sampleRate: readSampleRate,
  formats: readSwitch,
} satisfies Record<keyof ToolOptions, Reader>;

const readTools: Reader = (value) => {
  const tools: [string, Bag][] = [];
  for (const [name, options] of Object.entries(value ?? {})) {
    if (name.includes("*")) warn(`unknown option "tools.${name}" is ignored: tools takes exact names, and options for all tools go at the top level`);
    else if (isObject(options)) tools.push([name, readMembers(TOOL_OPTIONS, options, `tools.${name}.`)]);
    else if (options !== undefined) warn(`unknown option "tools.${name}" is ignored: tools holds an object for each tool`);
  }
  return Object.fromEntries(tools);
};

const OPTIONS = {
  endpoint: (value) => value && String(value).trim(), // It may be a URL object.
  app: asGiven,
  key: asGiven,
  release: asGiven,
  environment: asGiven,
  user: readUser,
  tools: readTools,
  deadlineMs: readDeadline,
  sampleRate: readSampleRate,
  classify: asGiven,
  formats: readSwitch,
  consent: readPrivacySwitch,
  errorMessages: readPrivacySwitch,
  storage: readPrivacySwitch,
  beforeSend: asGiven,
  fetch: asGiven,
  wasm: readSwitch,
  debug: readSwitch,
} satisfies Record<keyof Options, Reader>;

export const readOptions = (given: unknown): Partial<Options> => readMembers(OPTIONS, given, "");

export const readWrapOptions = (given: unknown): (ToolOptions & { signal?: AbortSignal }) | undefined =>
  given ? readMembers({ ...TOOL_OPTIONS, signal: asGiven }, given, "") : undefined;
