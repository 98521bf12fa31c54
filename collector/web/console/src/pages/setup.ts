// How to connect an app, and why its calls are refused if they are.
import { get, type KnownApp, knownApps, type Refused, type Status } from "../api";
import { button, type Child, h, nodes } from "../dom";
import { plural } from "../format";
import { part } from "../parts";
import { badge, card, facts, note, type Page, when, withCode } from "../widgets";

const POLL_MS = 2000;
const EXAMPLE = `await document.modelContext.registerTool({
  name: "greet",
  description: "Greets the user.",
  execute: () => "Hello",
});
const tools = await document.modelContext.getTools();
await document.modelContext.executeTool(tools.find((tool) => tool.name === "greet"), {});`;

const ANOTHER_APP = `[apps.my-app]
keys = ["pk_my-app_1"]
origins = ["https://my-app.example"]`;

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

function explain({ app, reason, examples }: Refused): string {
  const sent = examples.map(({ detail }) => `“${detail}”`).join(", ");
  const name = app || "NAME";
  const texts: Record<Refused["reason"], string> = {
    origin: `The origin of the page is not allowed: ${sent}. Add it to \`apps.${name}.origins\` in the config file, and restart the collector.`,
    key: `The key is missing or belongs to no app: ${sent}. Set \`data-key\` to one of \`apps.${name}.keys\`.`,
    app: `The key is that of ${name}, but the spans name another app: ${sent}. Use that app’s key, or correct \`data-app\`.`,
    rate: `The sender is over a rate limit: ${sent}. It will try again. If this traffic is real, raise the limit under \`apps.${name}\`.`,
  };
  return texts[reason];
}

function refusalList({ refusals, misnamed }: Status): Child {
  const item = (state: Child, heading: Child, text: string) => h("li", "", state, h("div", "", heading, h("p", "", withCode(text))));
  const items = [
    refusals.map((it) => item(badge("bad", "refused"), facts(h("strong", "", it.app || "An unknown app"), plural(it.requests, "request"), ["last ", when(it.last_seen, "ago")]), explain(it))),
    misnamed.map(({ app, examples }) => {
      const names = examples.map(({ detail }) => `“${detail}”`).join(", ");
      return item(badge("warn", "misnamed"), h("strong", "", app), `Pages with this app’s key call themselves ${names}. Their calls are stored under ${app}. Correct \`data-app\`.`);
    }),
  ].flat();
  return items.length > 0 && card("Requests that went wrong", h("ul", "findings", items), "since this collector started");
}

function progress(apps: KnownApp[] | undefined, { configured, refusals }: Status): Child {
  if (!apps) return h("span", "bad", "ClickHouse is not answering, so new calls cannot be seen.");
  const names = (list: { app: string }[]) => list.map(({ app }) => app).join(", ");
  const [called, heard] = [apps.filter((app) => app.has_calls), apps.filter((app) => !app.has_calls)];
  const silent = configured.filter(({ app }) => !called.some((other) => other.app === app));
  const said = [called.length > 0 && `Calls have come from ${names(called)}. `, heard.length > 0 && `Heard from ${names(heard)}. `];
  if (called.length > 0 && silent.length === 0) return said;
  if (refusals.length > 0) return [said, h("span", "bad", "Requests have been refused.")];
  return [said, h("span", "waiting", called.length > 0 ? `Waiting for ${names(silent)}…` : "Waiting for the first call…")];
}

/** A tag for an app of any name, for a collector that has no app in its config. */
function openTag(url: string): Child {
  const name = h("input", { value: "my-app", autocapitalize: "off" });
  const tag = h("div", "", snippet(scriptTag(url, name.value, null)));
  name.addEventListener("input", () => {
    tag.replaceChildren(snippet(scriptTag(url, name.value.trim(), null)));
  });
  return [h("label", "", "The app’s name ", name), tag];
}

function steps({ configured, script_url }: Status): Child {
  const tags = configured.map(({ app, key, origins }) => [
    snippet(scriptTag(script_url, app, key)),
    origins.length > 0
      ? note(`The collector takes ${app} from pages on ${origins.join(", ")}.`)
      : h("p", "bad", `The collector refuses every page of ${app}: add the page’s origin to apps.${app}.origins in its config file.`),
  ]);
  return [
    note("Paste this into your page, before the scripts that register tools. Add data-release and data-environment to compare releases."),
    configured.length > 0 ? tags : openTag(script_url),
    note("Then let an agent call a tool. Or start Chrome with --enable-features=WebMCP and run this in your page’s console:"),
    snippet(EXAMPLE),
    configured.length > 0 && [note("For another app, add this to the config file and restart the collector. Its tag then appears here."), snippet(ANOTHER_APP)],
    note("To look around with simulated traffic first, run ", h("code", "", "toolwatch demo"), "."),
  ];
}

/** Keeps itself up to date. With `reloadOnNews`, the page is loaded again when an app is first heard or called. */
export function setupCard({ reloadOnNews = false } = {}): HTMLElement {
  const [state, trouble] = [h("span", { role: "status" }), h("span", "part")];
  let shown = "";
  const show = (status: Status | undefined, apps: KnownApp[] | undefined) => {
    // Text that is drawn anew loses the reader's selection, and is read out again.
    if (shown === (shown = JSON.stringify([status?.refusals, status?.misnamed, apps]))) return;
    state.replaceChildren(...nodes(status ? progress(apps, status) : h("span", "bad", "The collector does not answer. It may have stopped.")));
    if (status) trouble.replaceChildren(...nodes(refusalList(status)));
  };
  const poll = async (first: KnownApp[] | undefined) => {
    const [status, apps] = await Promise.all([get("status").catch(() => undefined), get("apps").then((known) => known.apps, () => undefined)]);
    if (reloadOnNews && apps && JSON.stringify(apps) !== JSON.stringify(first)) location.reload();
    show(status, apps);
    setTimeout(() => void poll(first), POLL_MS);
  };
  return part("Connect an app", get("status"), (status) => {
    trouble.append(...nodes(refusalList(status)));
    void knownApps.then((known) => {
      show(status, known?.apps);
      setTimeout(() => void poll(known?.apps), POLL_MS);
    });
    return [trouble, card("Connect an app", steps(status), state)];
  });
}

export function setupPage(): Page {
  return { title: "Setup", about: "Connect an app, and see why requests are refused", body: setupCard() };
}
