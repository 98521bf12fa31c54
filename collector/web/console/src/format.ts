export const NONE = "–";

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const precise = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const share = new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 2 });

export const count = (value: number): string => whole.format(value);
export const compact = (value: number): string => short.format(value);
export const plural = (value: number, noun: string): string => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
export const words = (name: string): string => name.replaceAll("_", " ");
export const sum = (values: number[]): number => values.reduce((a, b) => a + b, 0);

export const bytes = (value: number): string => (value < 1e6 ? `${precise.format(value / 1e3)} kB` : `${precise.format(value / 1e6)} MB`);

export function percent(part: number, total = 1): string {
  if (total === 0) return NONE;
  const ratio = part / total;
  return ratio > 0.99 && ratio < 1 ? `${String(Math.floor(ratio * 1000) / 10)}%` : share.format(ratio);
}

export function duration(ms: number | null): string {
  if (ms === null) return NONE;
  if (ms >= 120_000) return `${precise.format(ms / 60_000)} min`;
  return ms >= 999.5 ? `${precise.format(ms / 1000)} s` : `${precise.format(Math.round(ms * 100) / 100)} ms`;
}

/** Milliseconds since the epoch, with the fraction that `Date` drops. */
export function millis(time: string): number {
  const fraction = /\.\d{3}(\d+)Z$/.exec(time)?.[1] ?? "0";
  return Date.parse(time) + Number(`0.${fraction}`);
}

const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;
const DAY = { month: "short", day: "numeric" } as const;
const formatter = (options: Intl.DateTimeFormatOptions) => {
  const format = new Intl.DateTimeFormat("en", options);
  return (time: number) => format.format(time);
};

export const clock = formatter(CLOCK);
export const clockSeconds = formatter({ ...CLOCK, second: "2-digit" });
export const day = formatter(DAY);
export const date = formatter({ weekday: "short", ...DAY, year: "numeric" });
export const moment = formatter({ ...DAY, ...CLOCK, second: "2-digit" });

export function ago(time: number): string {
  const minutes = Math.floor((Date.now() - time) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 120) return `${String(minutes)} min ago`;
  return minutes < 2880 ? `${String(Math.floor(minutes / 60))} h ago` : `${String(Math.floor(minutes / 1440))} days ago`;
}
