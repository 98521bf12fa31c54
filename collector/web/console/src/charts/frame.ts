// What every full-size chart shares: axes, sizing, and a cursor for the pointer and the keyboard.
import { type Child, h, nodes, svg } from "../dom";

const HEIGHT = 200;
const MARGIN = { top: 16, right: 12, bottom: 24, left: 52 };

export interface Scale {
  /** Slot `i` runs from `x(i)` to `x(i + 1)`. */
  x: (slot: number) => number;
  y: (value: number) => number;
  top: number;
}

export interface Chart {
  label: string;
  slots: number;
  highest: number;
  valueLabel: (value: number) => string;
  slotLabel: (slot: number) => string;
  marks: (scale: Scale) => Child;
  describe: (slot: number) => Child;
  /** Where a click or Enter on a slot leads. */
  target?: (slot: number) => string;
}

/** The step of 1, 2 or 5 times a power of ten that covers `highest` in at most four. */
function tickStep(highest: number): number {
  const rough = Math.max(highest / 4, 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
}

function draw(chart: Chart, width: number): { picture: SVGElement; scale: Scale } {
  const step = tickStep(chart.highest);
  const ticks = Math.max(1, Math.ceil(chart.highest / step));
  const inner = width - MARGIN.left - MARGIN.right;
  const floor = HEIGHT - MARGIN.bottom;
  const scale: Scale = {
    x: (slot) => MARGIN.left + (inner * slot) / chart.slots,
    y: (value) => floor - ((floor - MARGIN.top) * value) / (step * ticks),
    top: MARGIN.top,
  };
  const grid = Array.from({ length: ticks + 1 }, (_, tick) => {
    const y = scale.y(tick * step);
    return [
      svg("line", { class: "grid", x1: MARGIN.left, x2: width - MARGIN.right, y1: y, y2: y }),
      svg("text", { x: MARGIN.left - 8, y: y + 4, "text-anchor": "end" }, tick === 0 ? "0" : chart.valueLabel(tick * step)),
    ];
  });
  const every = Math.ceil(chart.slots / Math.max(1, Math.floor(inner / 76)));
  const labels = Array.from({ length: chart.slots }, (_, slot) => {
    const fits = slot % every === 0 && scale.x(slot) < width - 24;
    return fits && svg("text", { x: scale.x(slot), y: HEIGHT - 6, "text-anchor": "middle" }, chart.slotLabel(slot));
  });
  return { picture: svg("svg", { width, height: HEIGHT, "aria-hidden": "true" }, grid, labels, chart.marks(scale)), scale };
}

export function chartView(chart: Chart): HTMLElement {
  const band = h("div", { class: "band", hidden: true });
  const tip = h("div", { class: "tip", role: "status", hidden: true });
  const label = `${chart.label}. The arrow keys read its values.`;
  const host = h("div", { class: "chart", tabindex: 0, role: "group", "aria-label": label });
  host.classList.toggle("linked", Boolean(chart.target));
  let scale: Scale | undefined;
  let slot = chart.slots - 1;

  new ResizeObserver(() => {
    const drawn = draw(chart, host.clientWidth);
    scale = drawn.scale;
    host.replaceChildren(band, drawn.picture, tip);
  }).observe(host);

  const point = (wanted: number) => {
    if (!scale) return;
    slot = Math.min(chart.slots - 1, Math.max(0, wanted));
    const [left, right] = [scale.x(slot), scale.x(slot + 1)];
    band.hidden = tip.hidden = false;
    tip.replaceChildren(...nodes(chart.describe(slot)));
    band.style.left = `${String(left)}px`;
    band.style.width = `${String(right - left)}px`;
    tip.style.left = `${String(left > host.clientWidth / 2 ? Math.max(0, left - tip.offsetWidth - 8) : Math.min(right + 8, host.clientWidth - tip.offsetWidth))}px`;
  };
  const follow = () => {
    if (chart.target) location.assign(chart.target(slot));
  };
  const pointAt = (event: MouseEvent) => {
    const x = event.clientX - host.getBoundingClientRect().left;
    if (scale) point(Math.floor((x - scale.x(0)) / (scale.x(1) - scale.x(0))));
  };

  host.addEventListener("pointermove", pointAt);
  host.addEventListener("click", (event) => {
    pointAt(event);
    follow();
  });
  host.addEventListener("focus", () => {
    point(slot);
  });
  for (const type of ["pointerleave", "blur"]) host.addEventListener(type, () => (band.hidden = tip.hidden = true));
  host.addEventListener("keydown", (event) => {
    const next = { ArrowLeft: slot - 1, ArrowRight: slot + 1, Home: 0, End: chart.slots }[event.key];
    if (event.key === "Enter") follow();
    if (next === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    point(next);
  });
  return host;
}

export const swatch = (tone: string): HTMLElement => h("i", { class: "swatch", "data-tone": tone });

export function tipRow(tone: string, name: string, value: string): HTMLElement {
  return h("div", "", swatch(tone), name, h("b", "", value));
}

/** A bar in a slot, from one value up to another. Never too thin to see. */
export function bar({ x, y }: Scale, slot: number, from: number, to: number, tone: string): Child {
  const gap = Math.min(3, (x(1) - x(0)) * 0.2);
  const height = Math.max(1.5, y(from) - y(to));
  const box = { x: x(slot) + gap / 2, width: Math.max(0, x(1) - x(0) - gap), y: y(from) - height, height };
  return to > from && svg("rect", { ...box, "data-tone": tone });
}
