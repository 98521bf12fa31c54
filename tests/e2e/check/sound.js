// An app that gives `check` nothing to report.
import { object, read, route, sleep, text, write } from "./shell.js";

const units = ["metric", "imperial"];
const forecast = object({
  city: text("The city that the wearer named."),
  unit: { ...text("metric or imperial."), enum: units },
  days: { type: "integer", description: "From 1 to 7.", minimum: 1, maximum: 7 },
});

read("forecast", forecast, ({ city, unit, days }) => {
  // Each of the three usual ways to turn input down.
  if (typeof city !== "string") throw new TypeError("Which city?");
  if (!units.includes(unit)) return { isError: true, content: [{ type: "text", text: "Say metric or imperial." }] };
  if (!(days >= 1 && days <= 7)) return JSON.stringify({ error: "days", next_action: "Ask for 1 to 7 days." });
  return { city, degrees: 21 };
});
read("slow_total", undefined, (_, { signal }) => sleep(1500, signal).then(() => "12 euros"));
write("place_order", undefined, () => fetch("/ordered").then(() => "ordered"));
route((signal) => write("empty_basket", undefined, () => "emptied", { signal }));
