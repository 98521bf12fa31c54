// The distribution of durations against the deadline. Buckets grow by equal ratios, and are finer just before the deadline.
import type { Bucket } from "../api";
import { type Child, h, svg } from "../dom";
import { compact, count, duration } from "../format";
import { callsHref, type Query } from "../url";
import { bar, chartView, swatch, tipRow } from "./frame";

const range = ({ from_ms, to_ms }: Bucket) => `${duration(from_ms)} ${to_ms === null ? "or more" : `to ${duration(to_ms)}`}`;

export function histogram(all: Bucket[], deadline: number | null, filter: Query): Child {
  const wanted = all.flatMap((bucket, index) => (bucket.calls > 0 || bucket.from_ms === deadline ? [index] : []));
  const buckets = all.slice(Math.max(0, Math.min(...wanted) - 1), Math.max(...wanted) + 2);
  const chart = chartView({
    label: "Calls by duration",
    slots: buckets.length,
    highest: Math.max(...buckets.map((bucket) => bucket.calls)),
    valueLabel: compact,
    slotLabel: (slot) => duration(buckets[slot]?.from_ms ?? null),
    describe: (slot) => {
      const bucket = buckets[slot];
      return bucket && [h("strong", "", range(bucket)), tipRow("p50", "in time", count(bucket.calls - bucket.missed)), tipRow("deadline_missed", "missed", count(bucket.missed))];
    },
    target: (slot) => callsHref({ ...filter, min_ms: buckets[slot]?.from_ms.toString(), max_ms: buckets[slot]?.to_ms?.toString() }),
    marks: (scale) => {
      const bars = buckets.map(({ calls, missed }, slot) => [bar(scale, slot, missed, calls, "p50"), bar(scale, slot, 0, missed, "deadline_missed")]);
      if (deadline === null) return bars;
      const x = scale.x(buckets.findIndex((bucket) => bucket.from_ms === deadline));
      return [
        bars,
        svg("line", { class: "deadline", x1: x, x2: x, y1: scale.top - 12, y2: scale.y(0) }),
        svg("text", { class: "deadline", x: x - 6, y: scale.top - 4, "text-anchor": "end" }, `deadline ${duration(deadline)}`),
      ];
    },
  });
  return [chart, h("div", "legend", h("span", "", swatch("p50"), "in time"), h("span", "", swatch("deadline_missed"), "missed the deadline"))];
}
