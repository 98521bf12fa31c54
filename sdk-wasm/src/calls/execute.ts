// Stands in for a tool's `execute`, and finds the running call for `callOf`.

import { hasConsent } from "../config.js";
import type { Call } from "../types.js";
import { attempt, isObject, isThenable, type Bag } from "../util.js";
import { ActiveCall, running, type Tool } from "./call.js";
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
export const monitor = (execute: Execute, tool: Tool, receiver: (self: unknown) => unknown): Execute => {
  const monitored = new Proxy(execute, {
    apply(_, self, args: unknown[]) {
      const outer = current;
      // One tool under two wrappers, such as a library's around `wrap`, is still one call.
      const around = outer ?? byKey.get(args[0] as object);
      const nested = around && around.tool !== tool && around.tool.name === tool.name && (outer || running.has(around));
      const call = hasConsent() && !nested ? attempt(() => new ActiveCall(tool, args[0], signalOf(args[1]))) : undefined;
      let result: unknown;
      current = nested ? around : call;
      try {
        result = Reflect.apply(execute, receiver(self), args);
      } catch (error) {
        call?._settle(true, error);
        throw error;
      } finally {
        current = outer;
      }
      if (!call || !isThenable(result)) {
        call?._settle(false, result);
        return result;
      }
      // Only a call that outlives this frame needs to be found by its keys. They are costly to keep.
      remember(call, [call._input, call._signal]);
      return attempt(() => call._follow(result as PromiseLike<unknown>)) ?? result;
    },
  });
  originals.set(monitored, execute);
  return monitored;
};

const signalOf = (context: unknown) => (context && attempt(() => (context as Bag).signal)) as AbortSignal | undefined;

const remember = (call: ActiveCall, keys: unknown[]): void => {
  for (const key of keys) if (isObject(key)) byKey.set(key, call);
};

const lookUp = (key: unknown) => (key && (key === current?._input || key === current?._signal) ? current : byKey.get(key as object));

const find = (key?: unknown): ActiveCall | undefined =>
  key === undefined ? current : (lookUp(key) ?? lookUp(signalOf(key)));

export const callOf = (key?: unknown): Call | undefined => find(key)?._handle();

/** For adapters: makes the call that `key` finds answer to `aliases` too, and takes what the tool really did. */
export const attach = (key: unknown, aliases: unknown[]): ((inner: Inner) => void) | undefined => {
  const call = find(key);
  if (!call) return undefined;
  remember(call, aliases);
  return (inner) => {
    call._inner = inner;
  };
};
