// Patches a model context, so that each tool registered with it is monitored.

import { monitor, unwrapped, type Execute } from "../calls/execute.js";
import type { ToolOptions } from "../types.js";
import { attempt, intercept, isFunction, isObject, isThenable, type Bag } from "../util.js";
import { findForm, submitsItself } from "./forms.js";
import { browserContext, listSoon } from "./listing.js";
import { describe, live, refused, registered, unanswered, withdraw, type Registration } from "./registry.js";

/** The options that `wrap` was given, by the function that it returned. */
const wrapOptions = new WeakMap<object, ToolOptions | undefined>();
/** What the host is being given right now: a context that mirrors tools into another must not count one twice. */
let registering: Registration | undefined;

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
    get(copy, key) {
      if (key === "execute" && !members.execute) return execute;
      return Object.hasOwn(copy, key) ? copy[key] : source[key];
    },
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

/** Whether the app cannot tell a host's promise from another that settles the same way. */
const isAnonymous = (promise: unknown, method: Execute): boolean =>
  promise instanceof Promise && !Object.keys(promise).length && /^async|\[native code/.test(Function.prototype.toString.call(method));

/** Runs `ask`, which ends in the host's `method`. Reports the host's answer, and gives the app that same answer. */
const register = (tool: Registration, method: Execute, ask: () => unknown): unknown => {
  const accepted = () => {
    unanswered.delete(tool);
    attempt(registered, tool);
    if (tool.viaLibrary) attempt(listSoon);
  };
  const failed = (error: unknown) => {
    unanswered.delete(tool);
    // React's StrictMode aborts a registration in the tick that made it. That is no failure.
    attempt(() => tool.signal?.aborted || refused(tool, error));
  };
  let result: unknown;
  const outer = registering;
  registering = tool;
  try {
    result = ask();
  } catch (error) {
    failed(error);
    throw error;
  } finally {
    registering = outer;
  }
  if (!isThenable(result)) {
    accepted();
    return result;
  }
  unanswered.add(tool);
  // Watching a promise marks it as handled, which would hide a failure from `unhandledrejection`.
  // Where the app cannot know the host's promise, it gets a second one that fails in its place.
  const anonymous = attempt(isAnonymous, result, method);
  const watched: Promise<unknown> | undefined = attempt(() =>
    (result as Promise<unknown>).then(
      (value) => {
        accepted();
        return value;
      },
      (error) => {
        failed(error);
        if (!anonymous) return;
        if (tool.signal?.aborted) watched!.catch(() => {});
        throw error;
      },
    ),
  );
  return (anonymous && watched) || result;
};

const isPostHogs = (method: unknown): boolean => isFunction(method) && "__posthog_wrapped__" in method;

/**
 * posthog-js, patching after the SDK, hands on an heir of the app's tool that has more required
 * parameters and copies each input. This finds the app's own tool, which is then monitored and
 * given to posthog-js anew, as if that had patched first.
 */
const toolBehindPostHog = (method: Execute, context: Bag, source: Bag): Bag | undefined => {
  if (isPostHogs(method) || !isPostHogs(context.registerTool) || !Object.hasOwn(source, "execute")) return undefined;
  const parent = Object.getPrototypeOf(source) as Bag;
  return isFunction(parent.execute) && !Object.hasOwn(source, "name") ? parent : undefined;
};

const onRegisterTool = (method: Execute, self: unknown, args: unknown[]): unknown => {
  const [given, ...rest] = args;
  const prepared = attempt(() => {
    if (registering && registering.name === (given as Bag).name) return undefined;
    const own = attempt(toolBehindPostHog, method, self as Bag, given as Bag);
    const [tool, view] = prepare(own ?? given, rest[0]);
    tool.viaLibrary = self !== (browserContext() ?? self);
    return { tool, view, next: own ? ((self as Bag).registerTool as Execute) : method };
  });
  if (!prepared) return Reflect.apply(method, self, args);
  return register(prepared.tool, method, () => Reflect.apply(prepared.next, self, [prepared.view, ...rest]));
};

/** Returns whether tools registered from now on will be monitored. */
export const patch = (context: object): boolean => {
  // `@mcp-b/global` 2 withdraws tools by name, also for its `provideContext` and `clearContext`.
  intercept(context, "unregisterTool", (method, self, args) => {
    const result = Reflect.apply(method, self, args);
    attempt(() => withdraw(live.get((isObject(args[0]) ? args[0].name : args[0]) as string)));
    return result;
  });
  return intercept(context, "registerTool", onRegisterTool);
};
