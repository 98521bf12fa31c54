// Calls, errors and stacks, as several pages show them.
import type { Attributes, Call, ErrorGroup, Frame, Original, Stack } from "./api";
import { sparkline } from "./charts/inline";
import { type Child, h } from "./dom";
import { compact, count, duration, NONE, words } from "./format";
import { statusBadge } from "./triage";
import { callsHref, type Query } from "./url";
import { badge, facts, figure, link, muted, note, outcomeBadge, shortName, table, toolLink, when } from "./widgets";

/** An error's type and message. A type that only repeats the outcome is left out. */
function errorText(outcome: string | undefined, type: string | undefined, message: string | null | undefined): string {
  return [type !== outcome && type !== "tool_error" && type, message].filter(Boolean).join(": ");
}

/** Why a call went wrong, in a line. `failed` says whether it spent the error budget. */
export function cause({ attributes, failed }: { attributes: Attributes; failed: boolean }): string {
  const { "toolwatch.outcome": outcome, "toolwatch.validation.keyword": keyword } = attributes;
  const input = keyword && `${attributes["toolwatch.validation.pointer"] ?? "input"} breaks “${keyword}”`;
  const type = attributes["error.type"] === outcome ? attributes["exception.type"] : (attributes["error.type"] ?? attributes["exception.type"]);
  const slow = outcome === "deadline_missed" && (failed ? "The agent gave up at the deadline" : "Slow: it would time out on the glasses");
  return [errorText(outcome, type, attributes["exception.message"]), slow, input].filter(Boolean).join(" · ");
}

export function callTable(calls: Call[]): HTMLElement {
  const open = (call: Call, text: Child) => link("/trace", { id: call.trace_id, span: call.span_id }, text);
  const accepted = (call: Call) => call.outcome === "ok" && call.validation === "failed" && badge("warn", "bad input");
  const sampled = ({ weight }: Call) => h("span", { class: "muted", title: "How many calls this sampled one stands for" }, `×${compact(weight)}`);
  return table(
    calls,
    [
      { name: "Time", cell: (call) => open(call, when(call.time)) },
      { name: "Tool", cell: (call) => toolLink(call.app, call.tool) },
      { name: "Outcome", cell: (call) => [outcomeBadge(call.outcome), " ", accepted(call), " ", call.weight !== 1 && sampled(call)] },
      { name: "Cause", kind: "wide", cell: (call) => cause(call) !== "" && h("span", { class: "clip", title: cause(call) }, cause(call)) },
      { name: "Duration", kind: "number", cell: (call) => duration(call.duration_ms) },
      { name: "Device", cell: (call) => call.device },
      { name: "Release", cell: (call) => shortName(call.release) },
      { name: "Visit", cell: ({ session }) => (session ? link("/session", { id: session }, h("code", "", session.slice(0, 8))) : NONE) },
    ],
    "No calls match. Try a longer range or fewer filters.",
  );
}

export function errorTitle(error: ErrorGroup): string {
  return errorText(error.outcome, error.error_type, error.title) || words(error.outcome);
}

export const callsOf = ({ app, tool, group }: ErrorGroup): Query => ({ app, tool, error_group: group });

/** `outcome` is the filter that the groups were counted under. */
export function errorTable(errors: ErrorGroup[], outcome = ""): HTMLElement {
  const summary = (error: ErrorGroup) => [
    link("/error", { app: error.app, group: error.group }, h("strong", "clip", errorTitle(error))),
    h("small", "", facts(error.status !== "open" && statusBadge(error.status), h("code", "", error.tool), error.app, error.cause && `caused by ${error.cause.slice(0, 80)}`)),
  ];
  // Visits and users lead to the calls among which they were counted.
  const among = (error: ErrorGroup, counted: number) => h("a", { href: callsHref({ ...callsOf(error), outcome }) }, count(counted));
  return table(
    errors,
    [
      { name: "Error", kind: "wide", cell: summary },
      { name: "Outcome", cell: (error) => outcomeBadge(error.outcome) },
      { name: "Trend", cell: (error) => sparkline(error.trend, error.outcome) },
      { name: "Calls", kind: "number", cell: (error) => figure(error.calls, { ...callsOf(error), outcome }) },
      { name: "Visits", kind: "number", cell: (error) => among(error, error.visits) },
      errors.some(({ users }) => users > 0) && { name: "Users", kind: "number", cell: (error) => among(error, error.users) },
      errors.some((error) => error.visits_ended !== null) && { name: "Visits ended", kind: "number", hint: "Visits whose last call had this error", cell: (error) => link("/error", { app: error.app, group: error.group }, count(error.visits_ended ?? 0)) },
      { name: "First release", cell: (error) => shortName(error.first_release) },
      { name: "Last release", cell: (error) => shortName(error.last_release) },
      { name: "Last seen", cell: (error) => when(error.last_seen, "ago") },
    ],
    "No errors match in this range.",
  );
}

const position = ({ file, line, column }: Frame | Original): string => [file, line, column].join(":");

function frameView(frame: Frame, open: boolean): HTMLElement {
  const { original } = frame;
  const name = original?.function ?? frame.function;
  const heading = [h("strong", "", name === "" ? "anonymous" : name), " ", muted(position(original ?? frame))];
  if (!original?.context.length) return h("div", "frame", heading);
  const lines = original.context.map(({ line, text }) => h("div", line === original.line ? "at" : "", muted(line), text));
  return h("details", { class: "frame", open }, h("summary", "", heading), h("pre", "source", lines));
}

export function stackView(text: string, { frames, mapped_releases }: Pick<Stack, "frames" | "mapped_releases">, app: string, release: string): Child {
  if (frames.length === 0) return h("pre", "", text);
  const first = frames.find((frame) => frame.original);
  const hint = release
    ? ["No source map of release ", h("code", "", release), " of ", h("code", "", app), " covers this stack. Send them with "]
    : ["Set the SDK’s release option, and send each release’s source maps with "];
  return [
    h("div", "frames", frames.map((frame) => frameView(frame, frame === first))),
    !first && note(hint, h("code", "", "toolwatch sourcemaps upload"), "."),
    mapped_releases.length > 0 && note("These releases have maps, and the name must match exactly: ", mapped_releases.map((name, index) => [index > 0 && ", ", h("code", "", name)]), "."),
    h("details", "more", h("summary", "", "As the device sent it"), h("pre", "", text)),
  ];
}
