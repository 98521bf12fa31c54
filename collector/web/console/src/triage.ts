// What a person does about an error: set its status, see who was hit, and hand it over.
import { type ErrorDetail, type ErrorGroup, type ErrorStatus, markdown, send } from "./api";
import { button, type Child, h } from "./dom";
import { count } from "./format";
import { callsHref, PINNED, type Query, search } from "./url";
import { badge, card, cutShort, facts, figure, link, muted, table, when } from "./widgets";

const TONES: Record<ErrorStatus, string> = { open: "", resolved: "good", ignored: "muted", regressed: "bad" };
const ACTIONS = [
  ["resolved", "Resolve"],
  ["ignored", "Ignore"],
  ["open", "Reopen"],
] as const;

export const statusBadge = (status: ErrorStatus): HTMLElement => badge(TONES[status], status);

function meaning({ status, regressed_in, last_release }: ErrorGroup): string {
  return {
    open: "",
    ignored: "It trips no alert.",
    resolved: last_release === null ? "It counts as back if it occurs again." : "It counts as back only in a newer release.",
    regressed: regressed_in === null ? "It was resolved, and came back." : `It was resolved, and came back in ${regressed_in}.`,
  }[status];
}

/** A page that is not served over HTTPS has no clipboard, so there the text is shown, selected. */
async function copy(text: string): Promise<Child> {
  try {
    await navigator.clipboard.writeText(text);
    return "Copied.";
  } catch {
    const box = h("textarea", { readonly: true, rows: 8, "aria-label": "The brief" }, text);
    requestAnimationFrame(() => {
      box.focus();
      box.select();
    });
    return ["The browser allows this page no clipboard. Copy the text from here.", box];
  }
}

/** `filters` are those under which the error was found. */
export function actionBar(error: ErrorGroup, filters: Query): HTMLElement {
  const result = h("div", { class: "result", role: "status" });
  const action = (label: string, work: () => Promise<Child>) =>
    button(label, () => {
      const failed = (cause: unknown) => h("span", "bad", cause instanceof Error ? cause.message : String(cause));
      void work()
        .catch(failed)
        .then((said) => {
          result.replaceChildren(h("div", "", said));
        });
    });
  const setTo = async (status: string) => {
    await send("PUT", `errors/${error.group}/status${search({ app: error.app })}`, { status });
    location.reload();
    return "Saved.";
  };
  const changes = ACTIONS.filter(([status]) => status !== error.status).map(([status, label]) => action(label, () => setTo(status)));
  const handOver = action("Copy as Markdown", async () => copy(await markdown(`errors/${error.group}${search({ ...filters, app: error.app })}`)));
  const standing = h("p", "", statusBadge(error.status), " ", muted(meaning(error)));
  return h("section", { class: "triage", "aria-label": "Status" }, standing, changes, handOver, result);
}

export function usersCard({ error, affected_users, affected_users_truncated }: ErrorDetail): Child {
  const calls = { app: error.app, tool: error.tool, error_group: error.group };
  const list = table(
    affected_users,
    [
      { name: "User", kind: "wide", cell: ({ user }) => link("/user", { ...PINNED, app: error.app, user }, h("span", "clip", user)) },
      { name: "Calls", kind: "number", cell: (row) => figure(row.calls, { ...calls, user: row.user }) },
      { name: "Visits", kind: "number", cell: (row) => h("a", { href: callsHref({ ...calls, user: row.user }) }, count(row.visits)) },
      { name: "Last seen", cell: (row) => when(row.last_seen, "ago") },
    ],
    "",
  );
  return affected_users.length > 0 && card("Users hit", [list, affected_users_truncated && cutShort("These had it most often. Filter by a user’s id to see another.")]);
}

export function changesCard({ status_changes, status_changes_truncated }: ErrorDetail): Child {
  const list = table(
    status_changes,
    [
      { name: "Set to", kind: "wide", cell: ({ status, token }) => facts(statusBadge(status), token !== null && `by ${token}`) },
      { name: "When", cell: ({ time }) => when(time) },
    ],
    "",
  );
  return status_changes.length > 0 && card("Status changes", [list, status_changes_truncated && cutShort("There were earlier ones.")]);
}
