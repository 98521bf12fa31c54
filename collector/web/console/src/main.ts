// Draws the page that the URL names. Links are ordinary links: each one loads the document anew.
import { knownApps } from "./api";
import { restoreFocus } from "./controls";
import { h, nodes } from "./dom";
import { filterBar } from "./filters";
import { mountHeader } from "./header";
import { healthBanner, watchHealth } from "./health";
import { extra, problem, settled } from "./parts";
import { type Route, ROUTES } from "./routes";
import { href, PAGE, param } from "./url";
import { badge, card, note, type Page } from "./widgets";

const UNKNOWN: Route = {
  load: () => ({ title: "Page not found", body: card(PAGE, note("The console has no such page. ", h("a", { href: href("/") }, "Go to the overview"), ".")) }),
};

async function load(route: Route): Promise<Page> {
  try {
    return await route.load();
  } catch (error) {
    return { title: route.section?.name ?? "This page could not be shown", body: problem("The request failed", error) };
  }
}

function draw(main: HTMLElement, route: Route, page: Page): void {
  document.title = `${page.title} · Toolwatch`;
  const filters = page.bare ? undefined : route.filters;
  const simulated = extra(knownApps, (known) => known?.apps.some(({ app, simulated }) => simulated && [app, ""].includes(param("app"))) && badge("warn", "simulated traffic"));
  const heading = h("div", "heading", h("h1", "", page.title), h("p", "muted", page.about, " ", filters && simulated));
  main.replaceChildren(...nodes([h("div", "title", heading, filters && filterBar(filters)), healthBanner, page.body]));
  page.mounted?.();
  restoreFocus();
}

async function show(main: HTMLElement): Promise<void> {
  // First, since requests that hang can take all of the browser's connections.
  watchHealth(() => main.ariaBusy === "true");
  main.prepend(healthBanner);
  const route = ROUTES[PAGE] ?? UNKNOWN;
  const page = await load(route);
  draw(main, route, page);
  const other = await page.instead;
  if (other) draw(main, route, other);
  await settled();
  restoreFocus();
  main.ariaBusy = "false";
}

const [header, main] = [document.getElementById("top"), document.getElementById("main")];
if (header && main) {
  mountHeader(header);
  void show(main);
}
