// Patches a model context, so that each tool registered with it is monitored.

import { monitor, unwrapped, type Execute } from "../calls/execute.js";
import type { ToolOptions } from "../types.js";
import { attempt, intercept, isFunction, isObject, isThenable, type Bag } from "../util.js";
import { findForm, submitsItself } from "./forms.js";
import { describe, live, refused, registered, unanswered, withdraw, type Registration } from "./registry.js";

/** The options that `wrap` was given, by the function that it returned. */
const wrapOptions = new WeakMap<object, ToolOptions | undefined>();
/** What the host is being given right now: a context that mirrors tools into another must not count them twice. */
let registering: Registration[] = [];

/**
 * A view of `source` that differs only in `execute`. The copy behind it serves hosts that spread
 * the tool; reads go to the original, whose getters may use private fields.
 */
const standIn = (source: Bag, tool: Registration): Bag => {
  const own = source.execute;
  if (!isFunction(own)) return source;
  tool.options ??= wrapOptions.get(own);
  const execute: Execute = monitor(unwrapped(own), tool, (self) => (self === view ? source : self));
  wrapOptions.set(execute, tool.options);
  const members = Object.getOwnPropertyDescriptors(source);
  if (members.execute) members.execute = { value: execute, enumerable: members.execute.enumerable, writable: true, configurable: true };
  const view: Bag = new Proxy(Object.create(Object.getPrototypeOf(source), members), {
    get: (copy, key) => (key === "execute" && !members.execute ? execute : Object.hasOwn(copy, key) ? copy[key] : source[key]),
  });
  return view;
};

export const wrap = (source: object, options: (ToolOptions & { signal?: AbortSignal }) | undefined, patched: boolean): object => {
  const tool = describe(source as Bag);
  tool.options = options;
  tool.signal = options?.signal;
  const view = standIn(source as Bag, tool);
  if (!patched) registered(tool); // Otherwise the patch will see the host's answer.
  return view;
};

const prepare = (source: unknown, options?: unknown): [Registration, Bag] => {
  const tool = describe(source as Bag);
  tool.signal = (options as Bag | undefined)?.signal as AbortSignal | undefined;
  // A polyfill registers forms through this same method.
  const form = findForm(tool.name);
  if (form && form.getAttribute("tooldescription") === (source as Bag).description) {
    tool.declarative = true;
    if (!submitsItself(form)) tool.options = { deadlineMs: 0 };
  }
  return [tool, standIn(source as Bag, tool)];
};

/** Calls the host, reports its answer for each of `tools`, and gives the app that same answer. */
const register = (tools: Registration[], method: Execute, self: unknown, args: unknown[], accepted?: () => void): unknown => {
  const answer = (ok: boolean, error?: unknown) => {
    for (const tool of tools) {
      unanswered.delete(tool);
      // React's StrictMode aborts a registration in the tick that made it. That is no failure.
      attempt(() => (ok ? registered(tool) : tool.signal?.aborted || refused(tool, error)));
    }
  };
  let result: unknown;
  const outer = registering;
  registering = tools;
  try {
    result = Reflect.apply(method, self, args);
  } catch (error) {
    answer(false, error);
    throw error;
  } finally {
    registering = outer;
  }
  accepted?.();
  if (!isThenable(result)) {
    answer(true);
    return result;
  }
  for (const tool of tools) unanswered.add(tool);
  // Watching a promise marks it as handled, which would hide a failure from `unhandledrejection`.
  // Where the app cannot know the host's promise, it gets a second one that fails in its place.
  const anonymous = result instanceof Promise && !Object.keys(result).length && /^async|\[native code/.test(Function.prototype.toString.call(method));
  const watched: Promise<unknown> | undefined = attempt(() =>
    (result as Promise<unknown>).then(
      (value) => (answer(true), value),
      (error) => {
        answer(false, error);
        if (!anonymous) return;
        if (tools[0]?.signal?.aborted) watched!.catch(() => {});
        throw error;
      },
    ),
  );
  return (anonymous && watched) || result;
};

/** Returns whether tools registered from now on will be monitored. */
export const patch = (context: object): boolean => {
  // Earlier drafts of the API withdraw tools by name, or replace them all at once.
  const withdrawAll = () => attempt(() => live.forEach((tool) => tool.declarative || withdraw(tool)));
  intercept(context, "unregisterTool", (method, self, args) => {
    const result = Reflect.apply(method, self, args);
    attempt(() => withdraw(live.get((isObject(args[0]) ? args[0].name : args[0]) as string)));
    return result;
  });
  intercept(context, "clearContext", (method, self, args) => (withdrawAll(), Reflect.apply(method, self, args)));
  intercept(context, "provideContext", (method, self, args) => {
    const prepared = !registering.length && attempt(() => (args[0] as { tools: unknown[] }).tools.map((tool) => prepare(tool)));
    if (!prepared) return Reflect.apply(method, self, args);
    const given = { ...(args[0] as object), tools: prepared.map(([, view]) => view) };
    return register(prepared.map(([tool]) => tool), method, self, [given, ...args.slice(1)], withdrawAll);
  });

  return intercept(context, "registerTool", (method, self, args) => {
    const prepared = attempt(() => !registering.some(({ name }) => name === (args[0] as Bag).name) && prepare(args[0], args[1]));
    if (!prepared) return Reflect.apply(method, self, args);
    return register([prepared[0]], method, self, [prepared[1], ...args.slice(1)]);
  });
};
