// One call of a tool: what is known of it, and how it begins.

import { config, DEFAULT_DEADLINE_MS } from "../config.js";
import type { Validation } from "../core/bridge.js";
import { Fact } from "../core/facts.js";
import { getCore } from "../core/loader.js";
import { rewound, uptime } from "../delivery/clock.js";
import { hex, randomIds, type Ids, type SpanEvent } from "../ids.js";
import { pagePath } from "../path.js";
import type { Attributes, Call, ToolOptions } from "../types.js";
import { attempt } from "../util.js";
import { capture } from "./capture.js";
import { errorText } from "./errors.js";
import { matchRoute } from "./routes.js";
import { isGone, optionsOf, type Tool } from "./tool.js";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** What a library's adapter saw inside the library, before it was turned into a result. */
export interface Inner {
  threw: boolean;
  value: unknown;
}

export interface ActiveCall {
  readonly tool: Tool;
  readonly options: ToolOptions;
  readonly input: unknown;
  readonly signal: AbortSignal | undefined;
  /** 0 for none. */
  readonly deadline: number;
  readonly ids: Ids;
  readonly startTime: number;
  /** `uptime()` at the start, less any time asleep that it did not count. */
  started: number;
  readonly rewound: number;
  readonly attributes: Attributes;
  /** What was known at the start, and what the app has said since. */
  facts: number;
  why?: string;
  validation?: Validation;
  inputCopy?: unknown;
  inner?: Inner;
  pageErrors?: SpanEvent[];
  ended: boolean;
  /** Unknown until the core has decided the outcome. */
  missed?: boolean;
  /** While the page is frozen: the wall clock and the call's age when it froze. */
  asleep?: [wall: number, elapsed: number];
  /** Whether another page can report the call if this one, frozen, never wakes. */
  leftInStorage?: boolean;
}

export const elapsedOf = (call: ActiveCall): number => uptime() - call.started;

export const signalOf = (context: unknown): AbortSignal | undefined => (context as { signal?: AbortSignal } | undefined)?.signal;

const say = (call: ActiveCall, fact: Fact, why?: string): void => {
  call.facts |= fact;
  call.why ??= errorText(why);
};

export const handleOf = (call: ActiveCall): Call => ({
  traceparent: `00-${hex(call.ids.slice(0, 4))}-${hex(call.ids.slice(4))}-01`,
  invalid: (why) => say(call, Fact.Invalid, why),
  stale: (why) => say(call, Fact.Stale, why),
  expected: () => say(call, Fact.Expected),
});

export const checksFormats = (call: ActiveCall): boolean => !!(call.options.formats ?? config.formats);

const checkScope = (call: ActiveCall): void => {
  const { options } = call;
  if (isGone(call.tool)) say(call, Fact.Stale, "called after it was unregistered");
  if (options.routes) {
    const pattern = matchRoute(options.routes);
    if (pattern) call.attributes["url.template"] = pattern;
    else say(call, Fact.Stale, "called outside its routes");
  }
  if (options.isCurrent && !options.isCurrent()) say(call, Fact.Stale, "called while it was not current");
};

/** Takes the two arguments of `execute`. */
export const begin = (tool: Tool, input?: unknown, context?: unknown): ActiveCall => {
  const startTime = Date.now();
  const started = uptime();
  const options = optionsOf(tool);
  const deadline = +(options.deadlineMs ?? config.deadlineMs ?? DEFAULT_DEADLINE_MS);
  const attributes: Attributes = {
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": tool.name,
    "url.path": pagePath(),
    "user.id": config.user ?? undefined,
    "toolwatch.registered_path": tool.path,
  };
  const call: ActiveCall = {
    tool,
    options,
    input,
    signal: attempt(signalOf, context),
    deadline: deadline > 0 && deadline < LONGEST_TIMER_MS ? Math.ceil(deadline) : 0,
    ids: randomIds(),
    startTime,
    started,
    rewound: rewound(startTime, started),
    attributes,
    facts: 0,
    ended: false,
  };
  if (call.deadline !== DEFAULT_DEADLINE_MS) attributes["toolwatch.deadline_ms"] = call.deadline;
  if (tool.declarative) attributes["toolwatch.declarative"] = true;
  if (options.capture?.arguments) attributes["gen_ai.tool.call.arguments"] = capture(input, options.capture.arguments);

  attempt(checkScope, call);

  if (tool.schema !== undefined) {
    // The tool may change its input, so it is judged now, or copied now if the core is still loading.
    const arrived = input === undefined ? {} : input;
    call.validation = getCore()?.validate(tool.schema, arrived, checksFormats(call));
    if (!call.validation) call.inputCopy = attempt(globalThis.structuredClone<unknown>, arrived);
  }
  return call;
};
