// Stands in for a tool's `execute`, and finds the running call for `callOf`.

import { hasConsent } from "../config.js";
import type { Call } from "../types.js";
import { attempt, isThenable } from "../util.js";
import { begin, handleOf, signalOf, type ActiveCall } from "./call.js";
import { follow, remember, running, runningWith, settle, wait } from "./running.js";
import type { Tool } from "./tool.js";

export type Execute = (...args: unknown[]) => unknown;

/** The call whose synchronous part is running. */
let current: ActiveCall | undefined;
const originals = new WeakMap<object, Execute>();

/** The app's own function, also where it has been wrapped already. */
export const unwrapped = (execute: Execute): Execute => originals.get(execute) ?? execute;

/** `receiver` maps the `this` that the host gives to the one that the tool would have had. */
export const monitor = (execute: Execute, tool: Tool, receiver: (self: unknown) => unknown): Execute => {
  const monitored = new Proxy(execute, {
    apply(_, self, args: unknown[]) {
      const outer = current;
      // One tool under two wrappers, such as a library's around `wrap`, is still one call.
      const around = outer ?? runningWith(args[0]);
      const nested = around && around.tool !== tool && around.tool.name === tool.name && (outer || !around.ended);
      const call = hasConsent() && !nested ? attempt(begin, tool, args[0], args[1]) : undefined;
      let result: unknown;
      current = nested ? around : call;
      try {
        result = Reflect.apply(execute, receiver(self), args);
      } catch (error) {
        if (call) attempt(settle, call, error, true);
        throw error;
      } finally {
        current = outer;
      }
      if (call && isThenable(result)) {
        const promise = attempt(follow, call, result);
        if (promise) attempt(wait, call);
        return promise ?? result;
      }
      if (call) attempt(settle, call, result);
      return result;
    },
  });
  originals.set(monitored, execute);
  return monitored;
};

/** Every call that has not ended. */
export const activeCalls = (): ActiveCall[] => (current ? [current, ...running] : [...running]);

const lookUp = (key: unknown): ActiveCall | undefined => {
  const isCurrent = key && (key === current?.input || key === current?.signal);
  return isCurrent ? current : runningWith(key);
};

const find = (key?: unknown): ActiveCall | undefined =>
  key === undefined ? current : (lookUp(key) ?? lookUp(attempt(signalOf, key)));

export const callOf = (key?: unknown): Call | undefined => {
  const call = find(key);
  return call && handleOf(call);
};

/** For adapters: makes the call that `key` finds answer to `aliases` too, and takes what the tool really did. */
export const attach = (key: unknown, aliases: unknown[]): ((inner: [threw: boolean, value: unknown]) => void) | undefined => {
  const call = find(key);
  if (!call) return undefined;
  remember(call, aliases);
  return ([threw, value]) => {
    call.inner = { threw, value };
  };
};
