// JSON Schema's `date`, `time` and `date-time`, which are those of RFC 3339.

const DATE = /^(\d{4})-(\d\d)-(\d\d)$/;
const TIME = /^([01]\d|2[0-3]):([0-5]\d):([0-5]\d|60)(?:\.\d+)?(?:Z|([+-])([01]\d|2[0-3]):([0-5]\d))$/i;
const MINUTES_A_DAY = 24 * 60;

const isDate = (text: string): boolean => {
  const [, year, month, day] = DATE.exec(text) ?? [];
  const date = new Date(0);
  date.setUTCFullYear(Number(year), Number(month) - 1, Number(day));
  // A day that its month lacks rolls over into another month.
  return date.getUTCMonth() === Number(month) - 1;
};

const isTime = (text: string): boolean => {
  const [, hour, minute, second, sign, offsetHours = 0, offsetMinutes = 0] = TIME.exec(text) ?? [];
  if (second !== "60") return second !== undefined;
  // A leap second ends a UTC day.
  const offset = (Number(offsetHours) * 60 + Number(offsetMinutes)) * (sign === "-" ? -1 : 1);
  return (Number(hour) * 60 + Number(minute) + 1 - offset) % MINUTES_A_DAY === 0;
};

/** Any text has a format other than these three. */
export const hasFormat = (format: unknown, text: string): boolean => {
  if (format === "date") return isDate(text);
  if (format === "time") return isTime(text);
  if (format === "date-time") return isDate(text.slice(0, 10)) && /t/i.test(text.charAt(10)) && isTime(text.slice(11));
  return true;
};
