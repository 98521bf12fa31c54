// Draws the page that the URL names. Links are ordinary links: each one loads the document anew.
import { get } from "./api";
import { h, nodes } from "./dom";
import { filterBar, FOCUS_KEY } from "./filters";
import { mountHeader } from "./header";
import { CALL_FILTERS, callsPage } from "./pages/calls";
import { errorPage, errorsPage } from "./pages/errors";
import { findingsPage } from "./pages/findings";
import { overviewPage } from "./pages/overview";
import { releasesPage } from "./pages/releases";
import { sessionPage } from "./pages/session";
import { setupPage } from "./pages/setup";
import { toolPage } from "./pages/tool";
import { tracePage } from "./pages/trace";
import { param } from "./url";
import { badge, cutShort, facts, type Page } from "./widgets";

interface Route {
  load: () => Promise<Page>;
  /** The page's own filters. A page without this has no filter bar. */
  filters?: string[];
}

const OVERVIEW: Route = { load: overviewPage, filters: [] };
const ROUTES: Record<string, Route> = {
  "/tool": { load: toolPage, filters: [] },
  "/calls": { load: callsPage, filters: CALL_FILTERS },
  "/errors": { load: errorsPage, filters: ["tool", "outcome"] },
  "/error": { load: errorPage, filters: [] },
  "/releases": { load: releasesPage, filters: ["tool"] },
  "/findings": { load: findingsPage, filters: ["tool"] },
  "/trace": { load: tracePage },
  "/session": { load: sessionPage },
};

function failure(error: unknown): Page {
  const message = error instanceof Error ? error.message : String(error);
  const ways = h("p", "", h("a", { href: location.pathname + location.search }, "Try again"), " or ", h("a", { href: "/" }, "go to the overview"), ".");
  return { title: "This page could not be shown", body: h("div", { class: "card problem", role: "alert" }, h("p", "", message), ways) };
}

async function show(main: HTMLElement): Promise<void> {
  const route = ROUTES[location.pathname] ?? OVERVIEW;
  const [apps, loaded] = await Promise.all([get("apps").catch(() => undefined), route.load().catch(failure)]);
  const waiting = route === OVERVIEW && apps && !apps.apps.some((app) => app.has_calls);
  const empty = waiting && apps.apps.length === 0;
  const setup = waiting ? setupPage(apps) : undefined;
  const page = empty && setup ? setup : loaded;

  document.title = `${page.title} · Toolwatch`;
  const simulated = route.filters && apps?.apps.some(({ app, simulated }) => simulated && [app, ""].includes(param("app")));
  const heading = h("div", "", h("h1", "", page.title), h("p", "muted", facts(page.about, simulated && badge("warn", "simulated traffic"))));
  const filters = !empty && apps && route.filters && filterBar(apps, route.filters);
  const longMenus = filters && (apps.truncated || apps.apps.some((app) => app.environments_truncated));
  const menus = longMenus && cutShort("The menus hold only the longest known apps and environments. Name another in the page’s address.");
  main.replaceChildren(...nodes([h("div", "title", heading, filters), menus, page !== setup && setup?.body, page.body]));
  main.ariaBusy = "false";
  document.getElementById(sessionStorage.getItem(FOCUS_KEY) ?? "")?.focus();
  sessionStorage.removeItem(FOCUS_KEY);
}

const [header, main] = [document.getElementById("top"), document.getElementById("main")];
if (header && main) {
  mountHeader(header);
  void show(main);
}
