// Charts over time.
import { type Outcome, OUTCOMES, type Series } from "../api";
import { type Child, h, svg } from "../dom";
import { clock, clockSeconds, compact, count, day, duration, moment, sum, words } from "../format";
import { callsHref, here, param, type Query, RANGE } from "../url";
import { card, figure } from "../widgets";
import { bar, type Chart, chartView, swatch, tipRow } from "./frame";

export interface Steps {
  start: number;
  seconds: number;
  slots: number;
}

function stepsOf({ points, step_seconds }: Series): Steps {
  return { start: Date.parse(points[0]?.time ?? ""), seconds: step_seconds, slots: points.length };
}

/** A time axis whose slots lead to the calls within them. */
export function axis({ start, seconds, slots }: Steps, filter: Query, rows: (slot: number) => Child) {
  const at = (slot: number) => start + slot * seconds * 1000;
  // The first and the last slot hold only their part of the range.
  const edge = (slot: number) => (slot === 0 ? RANGE.since : slot === slots ? RANGE.until : new Date(at(slot)).toISOString());
  const withinDay = seconds < 60 ? clockSeconds : clock;
  const label = seconds * slots > 2 * 86_400 ? day : withinDay;
  return {
    slots,
    slotLabel: (slot) => label(at(slot)),
    describe: (slot) => [h("strong", "", moment(at(slot))), rows(slot)],
    target: (slot) => callsHref({ ...filter, since: edge(slot), until: edge(slot + 1) }),
  } satisfies Partial<Chart>;
}

export function stackedChart(label: string, steps: Steps, layers: [Outcome, number[]][], filter: Query): HTMLElement {
  const valuesAt = (slot: number) => layers.map(([, values]) => values[slot] ?? 0);
  const slots = Array.from({ length: steps.slots }, (_, slot) => slot);
  return chartView({
    ...axis(steps, filter, (slot) => layers.map(([outcome, values]) => tipRow(outcome, words(outcome), count(values[slot] ?? 0)))),
    label,
    highest: Math.max(...slots.map((slot) => sum(valuesAt(slot)))),
    valueLabel: compact,
    marks: (scale) =>
      slots.map((slot) => {
        const below = (layer: number) => sum(valuesAt(slot).slice(0, layer));
        // Top down, so that a rare failure is drawn over the calls above it.
        return layers.map(([outcome], layer) => bar(scale, slot, below(layer), below(layer + 1), outcome)).reverse();
      }),
  });
}

export function outcomeCard(series: Series, filter: Query): HTMLElement {
  const problemsOnly = param("chart") === "problems";
  const layers = OUTCOMES.map((outcome): [Outcome, number[]] => [outcome, series.points.map((point) => point.outcomes[outcome])]);
  const present = layers.filter(([outcome, values]) => sum(values) > 0 && !(problemsOnly && outcome === "ok"));
  const legend = present.map(([outcome, values]) =>
    figure(sum(values), { ...filter, outcome }, [swatch(outcome), words(outcome), h("b", "", count(sum(values)))]),
  );
  const within = problemsOnly ? { ...filter, outcome: present.map(([outcome]) => outcome).join() } : filter;
  const chart = stackedChart("Calls by outcome over time", stepsOf(series), present, within);
  const toggle = h("a", { href: here({ chart: problemsOnly ? "" : "problems" }) }, problemsOnly ? "Show ok" : "Hide ok");
  return card("Outcomes", [chart, h("div", "legend", legend)], toggle);
}

export function latencyChart(series: Series, filter: Query): Child {
  const lines = (["p99", "p95", "p50"] as const).map((name) => ({ name, values: series.points.map((point) => point[`${name}_ms`]) }));
  const chart = chartView({
    ...axis(stepsOf(series), filter, (slot) => lines.map(({ name, values }) => tipRow(name, name, duration(values[slot] ?? null)))),
    label: "Latency percentiles over time",
    highest: Math.max(...lines.flatMap(({ values }) => values.map((value) => value ?? 0))),
    valueLabel: duration,
    marks: ({ x, y }) =>
      lines.map(({ name, values }) => {
        // A step with no calls breaks the line; "h0" keeps a lone point visible.
        const segments = values.map((value, slot) => {
          if (value === null) return "";
          const place = [x(slot + 0.5), y(value)].join(" ");
          return typeof values[slot - 1] === "number" ? `L${place}` : `M${place}h0`;
        });
        return svg("path", { class: "line", "data-tone": name, d: segments.join("") });
      }),
  });
  return [chart, h("div", "legend", lines.map(({ name }) => h("span", "", swatch(name), name)))];
}
