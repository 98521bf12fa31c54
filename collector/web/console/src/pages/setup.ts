// What a new installation shows until its first call.
import { type Apps, get } from "../api";
import { button, h } from "../dom";
import { card, note, type Page } from "../widgets";

const POLL_MS = 2000;
const EXAMPLE = `await document.modelContext.registerTool({
  name: "greet",
  description: "Greets the user.",
  execute: () => "Hello",
});
const tools = await document.modelContext.getTools();
await document.modelContext.executeTool(tools.find((tool) => tool.name === "greet"), {});`;

function snippet(text: string): HTMLElement {
  const code = h("pre", "", text);
  const copy = button("Copy", (self) => {
    getSelection()?.selectAllChildren(code);
    // Without HTTPS there is no clipboard, and the selection has to do.
    if (isSecureContext) void navigator.clipboard.writeText(text).then(() => (self.textContent = "Copied"));
  });
  return h("div", "snippet", code, copy);
}

function scriptTag(url: string, app: string, key: string | null): string {
  const attribute = (name: string, value: string) => ` ${name}="${value.replaceAll("&", "&amp;").replaceAll('"', "&quot;")}"`;
  return `<script${attribute("src", url)}${attribute("data-app", app)}${key ? attribute("data-key", key) : ""}></script>`;
}

function reloadOnNews(known: Apps): void {
  const check = async () => {
    const now = await get("apps").catch(() => known);
    if (JSON.stringify(now.apps) === JSON.stringify(known.apps)) reloadOnNews(known);
    else location.reload();
  };
  setTimeout(() => void check(), POLL_MS);
}

export function setupPage(known: Apps): Page {
  reloadOnNews(known);
  const apps = known.configured.length > 0 ? known.configured : [{ app: known.apps[0]?.app ?? "my-app", key: null }];
  const heard = known.apps.map(({ app }) => app).join(", ");
  const status = h("span", { class: "waiting", role: "status" }, heard && `Heard from ${heard}. `, "Waiting for the first call…");
  const steps = [
    note("Paste this into your page, before the scripts that register tools. Add data-release and data-environment to compare releases."),
    apps.map(({ app, key }) => snippet(scriptTag(known.script_url, app, key))),
    known.configured.map(({ app, origins }) =>
      origins.length > 0
        ? note(`The collector takes ${app} from pages on ${origins.join(", ")}.`)
        : h("p", "bad", `The collector refuses every page of ${app}: add the page’s origin to apps.${app}.origins in its config file.`),
    ),
    note("Then let an agent call a tool. Or start Chrome with --enable-features=WebMCP and run this in your page’s console:"),
    snippet(EXAMPLE),
    note("To look around with simulated traffic first, run ", h("code", "", "toolwatch demo"), "."),
  ];
  return { title: "Welcome to Toolwatch", about: "The collector is running. It has no calls yet.", body: card("Connect an app", steps, status) };
}
