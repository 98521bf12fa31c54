// Every page. The collector must know its path too: see PAGES in src/admin/console.rs.
import type { Filters } from "./filters";
import { alertsPage } from "./pages/alerts";
import { budgetsPage } from "./pages/budgets";
import { CALL_FILTERS, callsPage } from "./pages/calls";
import { errorPage, errorsPage } from "./pages/errors";
import { findPage } from "./pages/find";
import { findingsPage } from "./pages/findings";
import { goalsPage } from "./pages/goals";
import { overviewPage } from "./pages/overview";
import { pathsPage } from "./pages/paths";
import { releasesPage } from "./pages/releases";
import { runbooksPage } from "./pages/runbooks";
import { sessionPage } from "./pages/session";
import { setupPage } from "./pages/setup";
import { toolPage } from "./pages/tool";
import { tracePage } from "./pages/trace";
import { userPage } from "./pages/user";
import type { Page } from "./widgets";

export interface Route {
  load: () => Page | Promise<Page>;
  /** A page without this has no filter bar. */
  filters?: Filters;
  /** Its name in the navigation, and the key that opens it after `g`. */
  section?: { name: string; key: string };
  /** For a page that is not in the navigation: the one that it belongs to. */
  under?: string;
}

export const ROUTES: Record<string, Route> = {
  "/": { load: overviewPage, filters: {}, section: { name: "Overview", key: "o" } },
  "/tool": { load: toolPage, filters: { without: ["app"] }, under: "/" },
  "/goals": { load: goalsPage, filters: {}, section: { name: "Goals", key: "g" } },
  "/paths": { load: pathsPage, filters: { own: ["tool"] }, section: { name: "Paths", key: "p" } },
  "/errors": { load: errorsPage, filters: { own: ["status", "outcome", "q", "tool"] }, section: { name: "Errors", key: "e" } },
  "/error": { load: errorPage, filters: { without: ["app"] }, under: "/errors" },
  "/calls": { load: callsPage, filters: { own: CALL_FILTERS }, section: { name: "Calls", key: "c" } },
  "/trace": { load: tracePage, under: "/calls" },
  "/session": { load: sessionPage, under: "/calls" },
  "/user": { load: userPage, filters: {}, under: "/calls" },
  "/find": { load: findPage, under: "/calls" },
  "/releases": { load: releasesPage, filters: { own: ["tool", "against"] }, section: { name: "Releases", key: "r" } },
  "/alerts": { load: alertsPage, filters: { own: ["tool"], without: ["release", "device", "client", "language", "user"] }, section: { name: "Alerts", key: "a" } },
  "/budgets": { load: budgetsPage, filters: { own: ["tool"], without: ["range", "user"] }, section: { name: "Budgets", key: "u" } },
  "/findings": { load: findingsPage, filters: { own: ["tool"] }, section: { name: "Findings", key: "f" } },
  "/runbooks": { load: runbooksPage, section: { name: "Runbooks", key: "b" } },
  "/setup": { load: setupPage, section: { name: "Setup", key: "s" } },
};
