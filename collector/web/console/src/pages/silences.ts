// The silences on the Alerts page: a form for a new one, and those in force.
import { get, type Incident, send, type Silence } from "../api";
import { button, type Child, h } from "../dom";
import { here, href, param } from "../url";
import { card, muted, table, when } from "../widgets";

/** Opens the form, filled in for an incident. A message in Slack has the same link. */
export const silenceLink = ({ app, environment, tool }: Incident): Child => h("a", { href: href("/alerts", { app, environment, tool, silence: "1h" }) }, "Silence");

/** Runs a change, and then shows the page anew, or else the cause in `problem`. */
function change(request: Promise<unknown>, problem: HTMLElement): void {
  request.then(
    () => {
      location.assign(here({ silence: "" }));
    },
    (error: unknown) => {
      problem.replaceChildren(h("span", { class: "bad", role: "alert" }, error instanceof Error ? error.message : String(error)));
    },
  );
}

function form(problem: HTMLElement): HTMLElement {
  const field = (label: string, name: string, value: string, placeholder: string) =>
    h("label", "", label, h("input", { name, value, placeholder, required: placeholder === "", autocomplete: "off" }));
  const element = h(
    "form",
    { class: "silence", "aria-label": "New silence" },
    field("App", "app", param("app"), ""),
    field("Environment", "environment", param("environment"), "all"),
    field("Tool", "tool", param("tool"), "all"),
    field("For", "for", param("silence") || "1h", ""),
    field("Comment", "comment", "", "why"),
    h("button", { type: "submit" }, "Silence"),
  );
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    change(send("POST", "silences", Object.fromEntries(new FormData(element))), problem);
  });
  return element;
}

export async function silenceCard(): Promise<{ card: HTMLElement; isAskedFor: boolean }> {
  const { silences } = await get("silences", { app: param("app") });
  const problem = h("p", "");
  const end = ({ id }: Silence) =>
    button("End now", () => {
      change(send("DELETE", `silences/${encodeURIComponent(id)}`), problem);
    });
  const list = table<Silence>(
    silences,
    [
      { name: "App", cell: (row) => row.app },
      { name: "Environment", cell: (row) => row.environment ?? muted("all") },
      { name: "Tool", cell: (row) => (row.tool === null ? muted("all") : h("code", "", row.tool)) },
      { name: "Comment", kind: "wide", cell: (row) => h("div", "prose", row.comment, row.created_by !== null && muted(` by ${row.created_by}`)) },
      { name: "Until", cell: (row) => when(row.until) },
      { name: "Action", cell: end },
    ],
    "Nothing is silenced.",
  );
  return { card: card("Silences", [form(problem), problem, list], "What is still broken when one ends pages then"), isAskedFor: param("silence") !== "" };
}
