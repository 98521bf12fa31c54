// The shapes of the collector's API, as docs/api.md describes them.
import { type Query, search, shared } from "./url";

/** In the order in which charts stack them. */
export const OUTCOMES = [
  "thrown",
  "returned_error",
  "deadline_missed",
  "invalid_input",
  "stale",
  "handled",
  "cancelled",
  "abandoned",
  "ok",
] as const;
export type Outcome = (typeof OUTCOMES)[number];
export type Outcomes = Record<Outcome, number>;
export type Attributes = Record<string, string>;

export interface Percentiles {
  p50_ms: number | null;
  p95_ms: number | null;
  p99_ms: number | null;
}

export interface Summary extends Percentiles {
  calls: number;
  outcomes: Outcomes;
  failures: number;
  validation_failures: number;
  accepted_invalid: number;
  deadline_ms: number | null;
  headroom_ms: number | null;
}

export interface Finding {
  tool: string;
  rule: string;
  severity: string;
  message: string;
}

export interface Tool extends Summary {
  app: string;
  tool: string;
  harm: number;
  registrations: number;
  failed_registrations: number;
  late_successes: number;
  findings: Finding[];
}

interface Recorded {
  time: string;
  trace_id: string;
  span_id: string;
  app: string;
  environment: string;
  release: string;
  device: string;
  duration_ms: number;
  attributes: Attributes;
}

export interface Call extends Recorded {
  tool: string;
  outcome: Outcome;
  validation: string;
  session: string;
  path: string;
  error_type: string;
  error_message: string;
  error_group: string;
}

export interface Place {
  function: string | null;
  file: string;
  line: number;
  column: number;
}

export interface Frame extends Place {
  original: (Place & { context: { line: number; text: string }[] }) | null;
}

export interface Span extends Recorded {
  parent_span_id: string;
  name: string;
  record: string;
  status: string;
  status_message: string;
  resource: Attributes;
  events: { time: string; name: string; attributes: Attributes }[];
  frames?: Frame[];
}

export interface Spans {
  spans: Span[];
  truncated: boolean;
}

export interface Series {
  step_seconds: number;
  points: (Percentiles & { time: string; outcomes: Outcomes })[];
}

export interface Change {
  path: string;
  before: unknown;
  after: unknown;
}

export interface Bucket {
  from_ms: number;
  to_ms: number | null;
  calls: number;
}

export interface ErrorGroup {
  group: string;
  app: string;
  tool: string;
  outcome: Outcome;
  error_type: string;
  message: string | null;
  calls: number;
  trend: number[];
  first_seen: string;
  last_seen: string;
  first_release: string | null;
  last_release: string | null;
  releases: { release: string; calls: number }[];
}

export interface Apps {
  apps: { app: string; environments: string[]; has_calls: boolean; simulated: boolean }[];
  configured: { app: string; key: string | null; origins: string[] }[];
  script_url: string;
}

export async function get<T>(route: string, query: Query = {}): Promise<T> {
  // From the origin, since a page opened as user:token@host may not fetch relative URLs.
  const response = await fetch(`${location.origin}/api/v1/${route}${search(query)}`);
  if (response.ok) return (await response.json()) as T;
  const body = (await response.json().catch(() => ({}))) as { error?: string };
  throw new Error(body.error ?? `The collector answered ${String(response.status)} ${response.statusText}`);
}

/** Asks about the traffic that the page's filters select. */
export function scoped<T>(route: string, query: Query = {}): Promise<T> {
  return get(route, { ...shared(), ...query });
}
