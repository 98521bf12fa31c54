// An app with one planted fault a tool. Each name says which.
import { object, read, route, sleep, text, write } from "./shell.js";

const city = object({ city: text("The city.") });
const tags = object({ tags: { type: "array", description: "A JSON list of words.", items: { type: "string" } } });
const refuse = (name) => ({ error: `invalid ${name}` });
const parsed = (value) => (typeof value === "string" && value[0] === "[" ? JSON.parse(value) : value);

write("reload", undefined, () => "reloaded");
write("bad name", undefined, () => "never")?.catch(() => {});
write("hidden_enum", object({ size: { ...text("The size."), enum: ["small", "large"] } }), () => "set");
write("offers_example", object({ order: text("The order, e.g. A-1001.") }), () => "found");

read("takes_any_unit", object({ unit: { ...text("c or f."), enum: ["c", "f"] } }), ({ unit }) =>
  typeof unit === "string" ? "21" : refuse("unit"),
);
read("takes_any_count", object({ n: { type: "integer", description: "1 to 5.", minimum: 1, maximum: 5 } }), ({ n }) =>
  Number.isInteger(n) ? "listed" : refuse("n"),
);
read("takes_no_city", city, ({ city = "" }) => (typeof city === "string" ? "sunny" : refuse("city")));
read("takes_any_type", city, ({ city }) => (city ? "sunny" : refuse("city")));
read("crashes_without_city", city, ({ city }) => city.toUpperCase());
read("always_crashes", undefined, () => {
  throw new Error("boom");
});
read("needs_real_array", tags, ({ tags }) => (Array.isArray(tags) ? tags.join() : refuse("tags")));
read("counts_letters", tags, ({ tags }) => (Array.isArray(parsed(tags)) ? tags.length : refuse("tags")));
read("takes_both_forms", tags, ({ tags }) => (Array.isArray(parsed(tags)) ? parsed(tags).length : refuse("tags")));
read("ignores_abort", undefined, () => sleep(1500).then(() => "done"));
read("flags_error", undefined, () => ({ isError: true, content: [{ type: "text", text: "Shop closed." }] }));
read("returns_image", undefined, () => ({ content: [{ type: "image", data: "AA==", mimeType: "image/png" }] }));

let registered;
route(() => (registered ??= write("outlives_basket", undefined, () => "emptied")));

// Assumes that every visit has a context.
document.modelContext.addEventListener("toolchange", () => {});
