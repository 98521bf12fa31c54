// One call of a tool: what is known of it, and how it begins.

import { config, DEFAULT_DEADLINE_MS } from "../config.js";
import type { Validation } from "../core/bridge.js";
import { Fact } from "../core/facts.js";
import { getCore } from "../core/loader.js";
import { rewound, uptime } from "../delivery/clock.js";
import { hex, randomIds, type Ids } from "../ids.js";
import type { Attributes, Call, ToolOptions } from "../types.js";
import { attempt, pagePath } from "../util.js";
import { errorText } from "./errors.js";
import { capture, type Inner } from "./result.js";
import { matchRoute } from "./routes.js";
import { isGone, optionsOf, type Tool } from "./tool.js";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface ActiveCall {
  readonly tool: Tool;
  readonly options: ToolOptions;
  readonly _input: unknown;
  readonly _signal: AbortSignal | undefined;
  /** 0 for none. */
  readonly _deadline: number;
  readonly _ids: Ids;
  readonly _startTime: number;
  /** `uptime()` at the start, less any time asleep that it did not count. */
  _started: number;
  readonly _rewound: number;
  readonly _attributes: Attributes;
  /** What was known at the start, and what the app has said since. */
  _facts: number;
  _why?: string;
  _validation: Validation | undefined;
  _inputCopy?: unknown;
  _inner?: Inner;
  _ended: boolean;
  /** Unknown until the core has decided the outcome. */
  _missed: boolean | undefined;
  _timer?: ReturnType<typeof setTimeout>;
  /** While the page is frozen: the wall clock and the call's age when it froze. */
  _asleep?: [wall: number, elapsed: number];
  /** Whether another page can report the call if this one, frozen, never wakes. */
  _leftInStorage?: boolean;
}

export const elapsedOf = (call: ActiveCall): number => uptime() - call._started;

export const signalOf = (context: unknown): AbortSignal | undefined => (context as { signal?: AbortSignal } | undefined)?.signal;

const say = (call: ActiveCall, fact: Fact, why?: string): void => {
  call._facts |= fact;
  call._why ??= errorText(why);
};

export const handleOf = (call: ActiveCall): Call => ({
  traceparent: `00-${hex(call._ids.slice(0, 4))}-${hex(call._ids.slice(4))}-01`,
  invalid: (why) => say(call, Fact.Invalid, why),
  stale: (why) => say(call, Fact.Stale, why),
  expected: () => say(call, Fact.Expected),
});

const checkScope = (call: ActiveCall): void => {
  const { options } = call;
  if (isGone(call.tool)) say(call, Fact.Stale, "called after it was unregistered");
  if (options.routes && !(call._attributes["url.template"] = matchRoute(options.routes))) say(call, Fact.Stale, "called outside its routes");
  if (options.isCurrent && !options.isCurrent()) say(call, Fact.Stale, "called while it was not current");
};

/** Takes the two arguments of `execute`. */
export const begin = (tool: Tool, input?: unknown, context?: unknown): ActiveCall => {
  const startTime = Date.now();
  const started = uptime();
  const options = optionsOf(tool);
  const deadline = +(options.deadlineMs ?? config.deadlineMs ?? DEFAULT_DEADLINE_MS);
  // Both objects have from the start what every call gets later: adding a member costs an allocation.
  const attributes: Attributes = {
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": tool.name,
    "url.path": pagePath(),
    "toolwatch.registered_path": tool.path,
    "session.id": undefined,
    "toolwatch.outcome": undefined,
    "toolwatch.validation": undefined,
    "toolwatch.result.size": undefined,
  };
  const call: ActiveCall = {
    tool,
    options,
    _input: input,
    _signal: attempt(signalOf, context),
    _deadline: deadline > 0 && deadline < LONGEST_TIMER_MS ? Math.ceil(deadline) : 0,
    _ids: randomIds(),
    _startTime: startTime,
    _started: started,
    _rewound: rewound(startTime, started),
    _attributes: attributes,
    _facts: 0,
    _validation: undefined,
    _missed: undefined,
    _ended: false,
  };
  if (call._deadline !== DEFAULT_DEADLINE_MS) attributes["toolwatch.deadline_ms"] = call._deadline;
  if (tool.declarative) attributes["toolwatch.declarative"] = true;
  if (options.capture?.arguments) attributes["gen_ai.tool.call.arguments"] = capture(input, options.capture.arguments);

  attempt(checkScope, call);

  if (tool.schema !== undefined) {
    // The tool may change its input, so it is judged now, or copied now if the core is still loading.
    const arrived = input === undefined ? {} : input;
    call._validation = getCore()?.validate(tool.schema, arrived);
    if (!call._validation) call._inputCopy = attempt(globalThis.structuredClone<unknown>, arrived);
  }
  return call;
};
