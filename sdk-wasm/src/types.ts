// The package's public types. A test pins them: programs that compile against a release must go on compiling.

export type Outcome =
  | "stale"
  | "deadline_missed"
  | "cancelled"
  | "abandoned"
  | "invalid_input"
  | "thrown"
  | "handled"
  | "returned_error"
  | "ok";

/** What `classify` answers: an outcome, `true` or `false` for error-shaped or not, or nothing to keep the default. */
export type Classification = Exclude<Outcome, "deadline_missed" | "abandoned"> | boolean | null | void;

/** Settings for one tool. */
export interface ToolOptions {
  /** How long a call may take. Default 10,000; 0 for no deadline. */
  deadlineMs?: number;
  /** Route patterns such as `/places/:id` or `/places/*`. A call anywhere else is stale. */
  routes?: readonly string[];
  /** Asked as each call begins. A falsy answer makes the call stale. */
  isCurrent?(): unknown;
  /** Replaces the test for an error-shaped result. It is asked before the app's `classify`, and sees no throws. */
  classify?(result: unknown, input: unknown): Classification;
  /** Overrides the app's `formats`. */
  formats?: boolean;
  /** What to record of the arguments and the result: `true` for all, or top-level field names. */
  capture?: { arguments?: boolean | readonly string[]; result?: boolean | readonly string[] };
  /** The share of visits whose `ok` calls are sent, from 0 to 1. Default 1. */
  sampleRate?: number;
}

export interface Options {
  /** The collector's address. Spans go to `{endpoint}/v1/traces`. */
  endpoint: string;
  /** The app's name: `service.name`. */
  app: string;
  /** The app's public ingest key. */
  key?: string;
  /** `service.version`. */
  release?: string;
  /** `deployment.environment.name`. */
  environment?: string;
  /** An opaque id of the signed-in user: `user.id`. See `setUser`. */
  user?: string | null;
  /** Settings by tool name. */
  tools?: Readonly<Record<string, ToolOptions>>;
  /** The deadline of tools that set none. Default 10,000. */
  deadlineMs?: number;
  /** The sample rate of tools that set none. Default 1. */
  sampleRate?: number;
  /** Judges the result of any tool, or what it threw. `true` and `false` leave a throw as it is. */
  classify?(value: unknown, input: unknown, call: { tool: string; thrown: boolean }): Classification;
  /** With `true`, validation also checks the formats `date`, `time` and `date-time`. */
  formats?: boolean;
  /** With `false`, nothing is sent or stored until `setConsent(true)`. */
  consent?: boolean;
  /** With `false`, no error message, stack or cause is sent. */
  errorMessages?: boolean;
  /** With `false`, web storage is never used, and the queue and the session end with the page. */
  storage?: boolean;
  /** Sees each record before it is queued. Change it, or return `null` or `false` to drop it. */
  beforeSend?(record: SpanRecord): SpanRecord | null | false | void;
  /** Used in place of the global `fetch`, for example to add a header. */
  fetch?(url: string, request: RequestInit): Promise<Response>;
  /** With `false`, the core runs as JavaScript, and a strict CSP has no violation to report. */
  wasm?: boolean;
  /** Explains in the console what the SDK sees and sends. */
  debug?: boolean;
}

export type Attributes = Record<string, string | number | boolean | undefined>;

/** One span: a call, a late result, a registration, a withdrawal or a page. */
export interface SpanRecord {
  name: string;
  attributes: Attributes;
  readonly traceId: string;
  readonly spanId: string;
  readonly parentSpanId?: string;
  /** Milliseconds since the epoch. */
  readonly startTime: number;
  readonly endTime: number;
}

/** A running call, as its tool sees it. */
export interface Call {
  /** A W3C `traceparent` header that makes backend spans children of the call. Empty without a call. */
  readonly traceparent: string;
  /** The input was wrong: `invalid_input`. */
  invalid(why?: string): void;
  /** The tool no longer applies: `stale`. */
  stale(why?: string): void;
  /** The result is a condition that the app foresaw: `handled`. */
  expected(): void;
}

export interface FlushResult {
  /** Records that the collector accepted during this flush. */
  sent: number;
  /** Records that are still waiting. */
  pending: number;
}

export interface Watch {
  /** A monitored stand-in for `tool`, to register where the context cannot be patched. */
  wrap<T extends object>(tool: T, options?: ToolOptions & { signal?: AbortSignal }): T;
  /** Tries once to send all that is queued, for five seconds at most. Never rejects. */
  flush(): Promise<FlushResult>;
  /** Starts or stops recording. Stopping also erases what was queued or stored. */
  setConsent(granted: boolean): void;
  /** Sends an opaque id, such as a database key, as `user.id` on later spans. `null` clears it. */
  setUser(id: string | null): void;
}
