// The distribution of durations on a logarithmic axis, against the deadline.
import type { Bucket } from "../api";
import { h, svg } from "../dom";
import { compact, count, duration, percent, sum } from "../format";
import { bar, chartView, tipRow } from "./frame";

/** Where a duration lies among the API's buckets, of which five make a power of ten. */
const position = (ms: number): number => 5 * Math.log10(ms) + 1;

export function histogram(all: Bucket[], deadline: number | null): HTMLElement {
  const used = all.flatMap((bucket, index) => (bucket.calls > 0 ? [index] : []));
  const wanted = deadline === null ? used : [...used, Math.floor(position(deadline))];
  const first = Math.max(0, Math.min(...wanted) - 1);
  const buckets = all.slice(first, Math.max(...wanted) + 2);
  const total = sum(all.map((bucket) => bucket.calls));
  const tone = ({ from_ms, to_ms }: Bucket) => {
    if (deadline === null) return "p50";
    if (from_ms >= deadline) return "thrown";
    return (to_ms ?? Infinity) > 0.8 * deadline ? "deadline_missed" : "p50";
  };
  const range = ({ from_ms, to_ms }: Bucket) => `${duration(from_ms)} ${to_ms === null ? "or more" : `to ${duration(to_ms)}`}`;

  return chartView({
    label: "Calls by duration",
    slots: buckets.length,
    highest: Math.max(...buckets.map((bucket) => bucket.calls)),
    valueLabel: compact,
    slotLabel: (slot) => duration(Number(buckets[slot]?.from_ms.toPrecision(2))),
    describe: (slot) => {
      const bucket = buckets[slot];
      return bucket && [h("strong", "", range(bucket)), tipRow(tone(bucket), percent(bucket.calls, total), count(bucket.calls))];
    },
    marks: (scale) => {
      const bars = buckets.map((bucket, slot) => bar(scale, slot, 0, bucket.calls, tone(bucket)));
      if (deadline === null) return bars;
      const x = scale.x(Math.min(position(deadline) - first, buckets.length));
      return [
        bars,
        svg("line", { class: "deadline", x1: x, x2: x, y1: scale.top - 12, y2: scale.y(0) }),
        svg("text", { class: "deadline", x: x - 6, y: scale.top - 4, "text-anchor": "end" }, `deadline ${duration(deadline)}`),
      ];
    },
  });
}
