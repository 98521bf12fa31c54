// Stands in for a tool's `execute`, and finds the running call for `callOf`.

import { hasConsent } from "../config.js";
import type { Call } from "../types.js";
import { attempt, isObject, type Bag } from "../util.js";
import { ActiveCall, type Tool } from "./call.js";
import type { Inner } from "./result.js";

export type Execute = (...args: unknown[]) => unknown;

/** The call whose synchronous part is running. */
let current: ActiveCall | undefined;
/** Calls by their input, their signal and their handles. */
const byKey = new WeakMap<object, ActiveCall>();
const originals = new WeakMap<object, Execute>();

/** The app's own function, also where it has been wrapped already. */
export const unwrapped = (execute: Execute): Execute => originals.get(execute) ?? execute;

/** `receiver` maps the `this` that the host gives to the one that the tool would have had. */
export function monitor(execute: Execute, tool: Tool, receiver: (self: unknown) => unknown): Execute {
  const monitored = new Proxy(execute, {
    apply(_, self, args: unknown[]) {
      const outer = current;
      // One tool under two wrappers, such as a library's around `wrap`, is still one call.
      const nested = outer && outer.tool !== tool && outer.tool.name === tool.name;
      const call = hasConsent() && !nested ? attempt(() => begin(tool, args[0], args[1])) : undefined;
      let result: unknown;
      if (!nested) current = call;
      try {
        result = Reflect.apply(execute, receiver(self), args);
      } catch (error) {
        call?._settle(true, error);
        throw error;
      } finally {
        current = outer;
      }
      // Only a call that outlives this frame needs to be found by its keys. They are costly to keep.
      if (call && attempt(() => (result as Bag | undefined)?.then)) remember(call, [call._input, call._signal]);
      return (call && attempt(() => call._follow(result))) ?? result;
    },
  });
  originals.set(monitored, execute);
  return monitored;
}

function begin(tool: Tool, input: unknown, context: unknown): ActiveCall {
  const signal = attempt(() => (context as Bag | undefined)?.signal) as AbortSignal | undefined;
  return new ActiveCall(tool, input, signal);
}

function remember(call: ActiveCall, keys: unknown[]): void {
  for (const key of keys) if (isObject(key)) byKey.set(key, call);
}

const lookUp = (key: unknown) => (key && (key === current?._input || key === current?._signal) ? current : byKey.get(key as object));

const find = (key?: unknown): ActiveCall | undefined =>
  key === undefined ? current : (lookUp(key) ?? lookUp(attempt(() => (key as Bag).signal)));

export const callOf = (key?: unknown): Call | undefined => find(key)?._handle();

/** For adapters: makes the call that `key` finds answer to `aliases` too, and takes what the tool really did. */
export function attach(key: unknown, aliases: unknown[]): ((inner: Inner) => void) | undefined {
  const call = find(key);
  if (!call) return undefined;
  remember(call, aliases);
  return (inner) => {
    call._inner = inner;
  };
}
