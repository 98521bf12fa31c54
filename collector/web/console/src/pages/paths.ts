// The commonest sequences of tools, each drawn as a row of steps.
import { type Path, type Paths, type PathStep, scoped } from "../api";
import { track } from "../charts/inline";
import { type Child, h } from "../dom";
import { percent, plural, sum, words } from "../format";
import { part } from "../parts";
import { href, params } from "../url";
import { coverageNote, examples } from "../visits";
import { card, note, type Page, shortName, table } from "../widgets";

function stepView(app: string, { tool, outcome, empty, retried }: PathStep): HTMLElement {
  const marks = [retried && "↻ retried", outcome !== "ok" && words(outcome), empty && "empty"].filter(Boolean).join(" · ");
  const tone = outcome === "ok" && (empty || retried) ? "invalid_input" : outcome;
  return h("li", "", h("a", { href: href("/tool", { app, tool }), "data-tone": tone }, h("code", "clip", tool), marks && h("small", "", marks)));
}

function pathsCard(found: Paths): Child {
  const { paths, visits, truncated } = found;
  const steps = ({ app, steps, continues }: Path) => h("ol", "path", steps.map((step) => stepView(app, step)), continues && h("li", "muted", "and more"));
  const share = (path: Path) => h("span", "meter", track("share of visits", [{ from: 0, to: path.visits / visits, tone: "p50" }]), h("span", "", percent(path.visits, visits)));
  const view = table<Path>(
    paths,
    [
      { name: "Path", kind: "wide", cell: steps },
      new Set(paths.map(({ app }) => app)).size > 1 && { name: "App", cell: ({ app }) => shortName(app) },
      { name: "Share", cell: share },
      { name: "Visits", kind: "number", cell: examples },
    ],
    "No visit had a call in this range.",
  );
  const rest = visits - sum(paths.map((path) => path.visits));
  return card("The commonest paths", [view, truncated && note(`Rarer paths hold the other ${plural(rest, "visit")}.`), coverageNote(found)], plural(visits, "visit"));
}

export function pathsPage(): Page {
  return {
    title: "Paths",
    about: "The tools that each visit called, in order. A tool’s calls in a row are one step.",
    body: part("The commonest paths", scoped("paths", params(["tool"])), pathsCard),
  };
}
