// Charts that fit in a table's cell.
import { OUTCOMES, type Outcomes, type Summary } from "../api";
import { type Child, h, svg } from "../dom";
import { count, duration, NONE, sum, words } from "../format";

export interface Segment {
  from: number;
  to: number;
  tone: string;
}

/** Segments on a track that runs from 0 to 1. */
export function track(label: string, segments: Segment[]): SVGElement {
  const share = (value: number) => `${String(100 * Math.min(1, Math.max(0, value)))}%`;
  const parts = segments.map(({ from, to, tone }) =>
    svg("rect", { x: share(Math.min(from, 0.996)), width: share(Math.max(to - from, 0.004)), height: "100%", "data-tone": tone }),
  );
  return svg("svg", { class: "track", role: "img" }, svg("title", {}, label), parts);
}

export function outcomeMix(outcomes: Outcomes): SVGElement {
  const present = OUTCOMES.filter((outcome) => outcomes[outcome] > 0);
  const before = (index: number) => sum(present.slice(0, index).map((outcome) => outcomes[outcome]));
  const total = before(present.length);
  const label = present.map((outcome) => `${words(outcome)} ${count(outcomes[outcome])}`).join(", ");
  return track(label || "no calls", present.map((tone, index) => ({ from: before(index) / total, to: before(index + 1) / total, tone })));
}

/** How much of the deadline the 99th percentile uses. */
export function headroom({ deadline_ms, headroom_ms }: Summary): Child {
  if (deadline_ms === null || headroom_ms === null) return NONE;
  const used = 1 - headroom_ms / deadline_ms;
  // Percentiles are rounded down by up to 0.8%, so a miss can look like a sliver of room.
  const gone = used > 0.99;
  const warning = used > 0.8 ? "deadline_missed" : "p50";
  const meter = track(`p99 against a deadline of ${duration(deadline_ms)}`, [{ from: 0, to: used, tone: gone ? "thrown" : warning }]);
  return h("span", "meter", meter, h("span", gone ? "bad" : "", gone ? "none" : duration(headroom_ms)));
}

export function sparkline(values: number[], tone: string): SVGElement {
  const highest = Math.max(1, ...values);
  const bars = values.map((value, x) => {
    const height = Math.max(0.08, value / highest);
    return value > 0 && svg("rect", { x, width: 0.8, y: 1 - height, height, "data-tone": tone });
  });
  const viewBox = [0, 0, values.length, 1].join(" ");
  return svg("svg", { class: "spark", viewBox, preserveAspectRatio: "none", "aria-hidden": "true" }, bars);
}
