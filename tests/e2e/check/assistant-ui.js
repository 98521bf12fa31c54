// The same kinds of tool through assistant-ui's WebMCP provider. `?faulty` plants the faults.
import {
  AssistantRuntimeProvider,
  unstable_useWebMcpProvider,
  useAssistantTool,
  useLocalRuntime,
} from "@assistant-ui/react";
import { StrictMode, createElement as h, useSyncExternalStore } from "react";
import { createRoot } from "react-dom/client";
import { z } from "zod";
import { object, sleep, text } from "./shell.js";

const tool = (toolName, parameters, execute) => ({ toolName, description: `Does ${toolName}.`, parameters, execute });
const none = z.object({});
const city = z.string().describe("The city.");

const sound = [
  tool("forecast", z.object({ city, unit: z.enum(["c", "f"]).describe("c or f.") }), ({ city }) => ({ city })),
  tool("slow_total", none, (_, { abortSignal }) => sleep(1500, abortSignal).then(() => "12 euros")),
];
// assistant-ui validates a Zod schema, but not a plain JSON Schema.
const faulty = [
  tool("goBack", none, () => "went"),
  tool("hidden_range", z.object({ n: z.number().int().min(1).max(5).describe("How many.") }), () => "listed"),
  tool("takes_anything", object({ city: text("The city.") }), () => "sunny"),
  tool("crashes_without_city", object({ city: text("The city.") }), ({ city }) => city.toUpperCase()),
  tool("needs_real_array", z.object({ tags: z.array(z.string()).describe("The tags.") }), ({ tags }) => tags.join()),
  tool("always_crashes", none, ({ basket }) => basket.total),
  tool("ignores_abort", none, () => sleep(1500).then(() => "done")),
];
const basket = tool("empty_basket", none, () => "emptied");
const planted = location.search === "?faulty";
let basketSeen = false;

function Tool({ definition }) {
  useAssistantTool(definition);
  return null;
}

function Screens() {
  unstable_useWebMcpProvider();
  const path = useSyncExternalStore(onRoute, () => location.pathname);
  basketSeen = path === "/basket" || (planted && basketSeen);
  const tools = [...(planted ? faulty : sound), ...(basketSeen ? [basket] : [])];
  return h("main", null, path, tools.map((definition) => h(Tool, { key: definition.toolName, definition })));
}

function onRoute(listener) {
  addEventListener("popstate", listener);
  return () => removeEventListener("popstate", listener);
}

const model = { run: async () => ({ content: [] }) };
const App = () => h(AssistantRuntimeProvider, { runtime: useLocalRuntime(model) }, h(Screens));
createRoot(document.body.appendChild(document.createElement("div"))).render(h(StrictMode, null, h(App)));
