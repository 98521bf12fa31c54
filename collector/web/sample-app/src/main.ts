import { type Fault, faults, withFault } from "./faults";
import { steerByArrowKeys } from "./keys";
import { go, render } from "./places";
import { samples } from "./tools";

function element<T extends HTMLElement>(id: string, kind: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`index.html has no #${id}`);
  return found;
}

const toolMenu = element("tool", HTMLSelectElement);
const faultMenu = element("fault", HTMLSelectElement);
const output = element("result", HTMLOutputElement);
const chosenFault = () => faultMenu.value as Fault;

// This is all that an app needs: every tool that is registered from here on is monitored.
const watch = Toolwatch.init({
  endpoint: document.body.dataset.endpoint ?? location.origin,
  app: "sample-app",
  release: "1.0.0",
  environment: "demo",
  tools: { save_place: { routes: ["/places/*"] } },
});

const context = document.modelContext;
const tools = samples.map((sample) => withFault(sample.tool, chosenFault));
for (const tool of tools) context?.registerTool(tool);

/** Calls a tool as an agent would: through the browser, or directly where it has no WebMCP. */
async function invoke(tool: Tool, input: ToolInput, signal: AbortSignal): Promise<string> {
  const registered = (await context?.getTools?.())?.find(({ name }) => name === tool.name);
  if (registered && context?.executeTool) return context.executeTool(registered, input, { signal });
  return JSON.stringify(await watch.wrap(tool).execute(input, { signal }));
}

async function callChosenTool(): Promise<void> {
  const sample = samples[toolMenu.selectedIndex];
  const tool = tools[toolMenu.selectedIndex];
  if (!sample || !tool) return;
  const fault = chosenFault();
  if (sample.path) go(fault === "stale" ? "/" : sample.path);
  const caller = new AbortController();
  if (fault === "cancel") setTimeout(() => caller.abort(), 500);

  output.value = `${tool.name} is running…`;
  try {
    const input = structuredClone(fault === "input" ? sample.badInput : sample.input);
    output.value = `${tool.name} returned ${await invoke(tool, input, caller.signal)}`;
  } catch (error) {
    output.value = `${tool.name} failed: ${String(error)}`;
  }
  // Not needed in an app. Here somebody is watching the console for this very call.
  await watch.flush();
}

function showHint(): void {
  element("hint", HTMLElement).textContent = faults[chosenFault()].hint;
}

toolMenu.append(...tools.map(({ name }) => new Option(name)));
faultMenu.append(...Object.entries(faults).map(([value, { label }]) => new Option(label, value)));
faultMenu.addEventListener("change", showHint);
element("host", HTMLElement).textContent = context ? "WebMCP is on" : "No WebMCP here: the button stands in";
element("call", HTMLButtonElement).addEventListener("click", callChosenTool);
addEventListener("keydown", steerByArrowKeys);
addEventListener("popstate", render);
showHint();
render();
toolMenu.focus();
