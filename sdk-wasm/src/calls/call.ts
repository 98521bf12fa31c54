// One call, from its start to its span.
//
// - The first event to end a call decides its outcome, and it has exactly one span.
// - A call that missed its deadline and then settles adds a late result.

import { config, DEFAULT_DEADLINE_MS, hasConsent, toolOptions } from "../config.js";
import { UNCHECKED, type Core, type Validation } from "../core/bridge.js";
import { Fact } from "../core/facts.js";
import { getCore, withCore } from "../core/loader.js";
import { rewound, uptime } from "../delivery/clock.js";
import { countDrop, serialize } from "../delivery/queue.js";
import { admit, submit } from "../delivery/record.js";
import * as storage from "../delivery/storage.js";
import { hex, randomWords, type Ids, type Span } from "../ids.js";
import type { Attributes, Call, Outcome, ToolOptions } from "../types.js";
import { attempt, isObject, pagePath } from "../util.js";
import { errorText } from "./errors.js";
import { capture, readResult, readThrow, type Inner, type Settlement } from "./result.js";
import { matchRoute } from "./routes.js";

const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** Browsers evict a page from the back/forward cache within about this time. */
const LONGEST_FREEZE_MS = 600_000;
/** The collector caps a weight at 1,000. */
const LEAST_SAMPLE_RATE = 0.001;

/** What a call needs to know of its tool. */
export interface Tool {
  name: string;
  /** The path at registration. */
  path: string;
  schema?: unknown;
  readOnly?: boolean;
  declarative?: boolean;
  signal?: AbortSignal;
  withdrawn?: boolean;
  options?: ToolOptions;
  /** Kept, so that the text is not joined again for each call. */
  _spanName?: string;
}

export const optionsOf = (tool: Tool): ToolOptions =>
  tool.options ? { ...tool.options, ...toolOptions.get(tool.name) } : (toolOptions.get(tool.name) ?? {});

const isGone = (tool: Tool) => tool.withdrawn || tool.signal?.aborted;

/** Calls that have not ended and are past their synchronous part. */
export const running = new Set<ActiveCall>();

export class ActiveCall {
  readonly tool: Tool;
  _validation: Validation | undefined;
  _inner: Inner | undefined;
  /** Whether another page can report the call if this one, frozen, never wakes. */
  _leftInStorage: boolean | undefined;
  readonly _input: unknown;
  readonly _signal: AbortSignal | undefined;
  private readonly _options: ToolOptions;
  private readonly _deadline: number;
  private readonly _ids = randomWords(6);
  private readonly _startTime = Date.now();
  private readonly _started = uptime();
  private readonly _rewound = rewound(this._startTime, this._started);
  private readonly _attributes: Attributes;
  private _inputCopy: unknown;
  private _facts = 0;
  private _why: string | undefined;
  private _timer: ReturnType<typeof setTimeout> | undefined;
  private _onAbort: (() => void) | undefined;
  private _ended: boolean | undefined;
  private _missed: boolean | undefined;
  /** While the page is frozen: the wall clock and the call's age when it froze. */
  private _asleep: [wall: number, elapsed: number] | undefined;
  /** Time asleep that `uptime()` did not count. */
  private _uncounted = 0;

  constructor(tool: Tool, input: unknown, signal?: AbortSignal) {
    const options = (this._options = optionsOf(tool));
    const deadline = +(options.deadlineMs ?? config.deadlineMs ?? DEFAULT_DEADLINE_MS);
    this._deadline = deadline > 0 && deadline < LONGEST_TIMER_MS ? Math.ceil(deadline) : 0;
    this.tool = tool;
    this._input = input;
    this._signal = signal;

    const attributes: Attributes = (this._attributes = {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": tool.name,
      "url.path": pagePath(),
      "toolwatch.registered_path": tool.path,
      // Every call gets these later, and adding a member then would cost an allocation.
      "session.id": undefined,
      "toolwatch.outcome": undefined,
      "toolwatch.validation": undefined,
      "toolwatch.result.size": undefined,
    });
    if (this._deadline !== DEFAULT_DEADLINE_MS) attributes["toolwatch.deadline_ms"] = this._deadline;
    if (tool.declarative) attributes["toolwatch.declarative"] = true;
    if (options.capture?.arguments) attributes["gen_ai.tool.call.arguments"] = capture(input, options.capture.arguments);

    if (isGone(tool)) this._say(Fact.Stale, "called after it was unregistered");
    attempt(() => {
      if (options.routes && !(attributes["url.template"] = matchRoute(options.routes))) this._say(Fact.Stale, "called outside its routes");
      if (options.isCurrent && !options.isCurrent()) this._say(Fact.Stale, "called while it was not current");
    });

    // The tool may change its input, so it is judged now, or copied now if the core is still loading.
    const arrived = input === undefined ? {} : input;
    if (tool.schema === undefined) return;
    const core = getCore();
    if (core) this._validation = core.validate(tool.schema, arrived);
    else this._inputCopy = attempt(() => structuredClone(arrived));
  }

  _handle(): Call {
    return {
      traceparent: `00-${hex(this._ids.slice(0, 4))}-${hex(this._ids.slice(4))}-01`,
      invalid: (why) => this._say(Fact.Invalid, why),
      stale: (why) => this._say(Fact.Stale, why),
      expected: () => this._say(Fact.Expected),
    };
  }

  private _say(fact: Fact, why?: string): void {
    this._facts |= fact;
    this._why ??= errorText(why);
  }

  /** Waits for `result`, and returns what the caller should get in its place. */
  _follow(result: PromiseLike<unknown>): unknown {
    // A thenable that is no promise may do its work on each `then`, so it is asked only once.
    const promise = result instanceof Promise ? result : Promise.resolve(result);
    promise.then((value) => this._settle(false, value), (error) => this._settle(true, error));
    this._wait();
    return promise;
  }

  /** Starts watching for the deadline, the host's abort and the page's end. */
  _wait(): void {
    if (this._ended || running.has(this)) return;
    running.add(this);
    // An async function that waits for nothing has settled by then, and a timer costs more than the rest of its call.
    void Promise.resolve().then(() => this._ended || this._asleep || this._arm());
    if (this._signal?.aborted) this._end(Fact.Aborted);
    else this._signal?.addEventListener?.("abort", (this._onAbort = () => this._end(Fact.Aborted)));
  }

  private _arm(): void {
    if (this._deadline) this._timer = setTimeout(() => this._end(Fact.TimedOut), Math.ceil(this._deadline - this._elapsed()));
  }

  private _elapsed(): number {
    return uptime() - this._started + this._uncounted;
  }

  _settle(threw: boolean, value: unknown): void {
    attempt(() => {
      this._wake();
      const elapsed = this._elapsed();
      const inner = this._inner;
      const settlement =
        threw || inner?.[0]
          ? readThrow(threw ? value : inner![1], this.tool.signal?.reason)
          : readResult(value, this._input, this._options, inner);
      if (isGone(this.tool)) settlement.facts |= Fact.Unregistered;
      // The tool's own abort listener may have run before ours.
      this._end(this._signal?.aborted ? Fact.Aborted : 0, settlement, elapsed);
      // Without the core the outcome is not known yet, but only a call near its deadline can have missed.
      if (this._missed ?? (this._deadline && elapsed > this._deadline * 0.9)) withCore((core) => this._reportLate(core, settlement, elapsed));
    });
  }

  /** Ends the call because of `event`, unless it has ended already. */
  _end(event: number, settlement?: Settlement, elapsed?: number): void {
    attempt(() => {
      this._wake();
      if (this._ended) return;
      this._stop();
      const duration = elapsed ?? Math.max(this._elapsed(), event & Fact.TimedOut ? this._deadline : 0);
      const facts = this._facts | event;
      const accepted = withCore((core) => {
        const record = this._record(core, facts, duration, settlement);
        this._missed = record.attributes["toolwatch.outcome"] === "deadline_missed";
        if (this._isSampled(record.attributes)) submit(record, this._rewound);
      });
      if (!accepted) countDrop("core_unavailable");
    });
  }

  private _stop(): void {
    this._ended = true;
    running.delete(this);
    if (this._timer) clearTimeout(this._timer);
    if (this._onAbort) this._signal!.removeEventListener("abort", this._onAbort);
  }

  private _decide(core: Core, facts: number, elapsed: number, deadline: number): Outcome {
    this._validation ??= this._inputCopy === undefined ? UNCHECKED : core.validate(this.tool.schema, this._inputCopy);
    return core.decide(facts | (this._validation[0] === "failed" ? Fact.ValidationFailed : 0), elapsed, deadline);
  }

  private _record(core: Core, facts: number, elapsed: number, settlement?: Settlement): Span {
    const outcome = this._decide(core, facts | (settlement?.facts ?? 0), elapsed, this._deadline);
    const validation = this._validation!;
    // A frozen call's record is provisional, so it must not write on the call's own attributes.
    const attributes = Object.assign(this._asleep ? { ...this._attributes } : this._attributes, settlement?.attributes);
    attributes["toolwatch.outcome"] = outcome;
    attributes["toolwatch.validation"] = validation[0];
    if (validation[0] === "failed") {
      attributes["toolwatch.validation.pointer"] = validation[1];
      attributes["toolwatch.validation.keyword"] = validation[2];
    }
    if (outcome !== "ok") {
      const thrownType = outcome === "thrown" && settlement?.thrownType;
      attributes["error.type"] = thrownType || (outcome === "returned_error" ? "tool_error" : outcome);
      if (this._why) attributes["exception.message"] = this._why;
    }
    return this._span((this.tool._spanName ??= `execute_tool ${this.tool.name}`), attributes, elapsed, this._ids);
  }

  private _span(name: string, attributes: Attributes, elapsed: number, ids: Ids): Span {
    if (hasConsent()) attributes["session.id"] = storage.sessionId();
    return { name, attributes, _ids: ids, startTime: this._startTime, endTime: this._startTime + elapsed };
  }

  /** Calls that failed validation are always sent, since an alert counts them. */
  private _isSampled(attributes: Attributes): boolean {
    const wanted = +(this._options.sampleRate ?? config.sampleRate ?? 1);
    if (!(wanted < 1) || attributes["error.type"] || attributes["toolwatch.validation"] === "failed") return true;
    const rate = wanted > 0 ? Math.max(wanted, LEAST_SAMPLE_RATE) : 0;
    attributes["toolwatch.sample_weight"] = 1 / rate;
    return Math.random() < rate;
  }

  private _reportLate(core: Core, settlement: Settlement, elapsed: number): void {
    if (!this._missed) return;
    const attributes = {
      "gen_ai.tool.name": this.tool.name,
      "url.path": this._attributes["url.path"],
      "toolwatch.late.outcome": this._decide(core, this._facts | settlement.facts, 0, 0),
      "toolwatch.read_only": !!this.tool.readOnly,
      "toolwatch.frozen": this._attributes["toolwatch.frozen"],
    };
    const ids = [...this._ids.slice(0, 4), ...randomWords(2), ...this._ids.slice(4)];
    submit(this._span("toolwatch.late_result", attributes, elapsed, ids), this._rewound);
  }

  /**
   * A frozen page may wake in time, wake too late or never wake, and it cannot send. So the call is
   * left in storage as abandoned, for any page to send once the deadline has passed.
   */
  _freeze(): void {
    if (this._asleep) return;
    const elapsed = this._elapsed();
    const left = this._deadline ? this._deadline - elapsed : LONGEST_FREEZE_MS;
    const core = getCore();
    if (left <= 0 || !core) return this._end(Fact.PageClosed);
    clearTimeout(this._timer);
    this._attributes["toolwatch.frozen"] = true;
    this._asleep = [Date.now(), elapsed];
    const entry = admit(this._record(core, this._facts | Fact.PageClosed, elapsed), this._rewound);
    if (entry) entry.due = Date.now() + Math.min(left, LONGEST_FREEZE_MS);
    this._leftInStorage = !!entry && storage.store(hex(this._ids), `[${serialize(entry)}]`);
  }

  _wake(): void {
    if (!this._asleep) return;
    const [wall, elapsed] = this._asleep;
    this._asleep = undefined;
    this._uncounted += Math.max(0, Date.now() - wall - (this._elapsed() - elapsed));
    if (this._leftInStorage && !isObject(storage.read(hex(this._ids)))) return this._stop(); // Another page has sent it.
    storage.remove(hex(this._ids));
    if (this._deadline && this._elapsed() >= this._deadline) this._end(Fact.JustWoke);
    else this._arm();
  }
}
