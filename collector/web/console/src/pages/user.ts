// One user's visits and errors, for whoever answers that user.
import { scoped, type VisitList } from "../api";
import { errorTable } from "../call-views";
import { type Child, h } from "../dom";
import { duration, words } from "../format";
import { part } from "../parts";
import { param, PINNED } from "../url";
import { card, cutShort, facts, figure, link, note, type Page, shortName, table, when } from "../widgets";

function visitCard({ sessions, truncated }: VisitList): Child {
  const list = table(
    sessions,
    [
      { name: "Visit", kind: "wide", cell: (visit) => [link("/session", { id: visit.session }, when(visit.first_seen)), h("small", "", facts(visit.app, visit.environment))] },
      { name: "Length", kind: "number", cell: (visit) => duration(Date.parse(visit.last_seen) - Date.parse(visit.first_seen)) },
      { name: "Calls", kind: "number", cell: ({ calls, app, session }) => figure(calls, { app, session }) },
      { name: "Failed", kind: "number", cell: ({ failures, app, session }) => figure(failures, { app, session, only: "failed" }) },
      { name: "Release", cell: (visit) => shortName(visit.release) },
      { name: "Device", cell: (visit) => facts(visit.device, words(visit.client)) },
    ],
    "This user has no visit in this range.",
  );
  return card("Visits", [list, truncated && cutShort("Choose an earlier range to see older ones.")], link("/calls", PINNED, "All calls"));
}

export function userPage(): Page {
  if (!param("user")) return { title: "User", body: card("Visits", note("Type a user’s id into the filter above.")) };
  return {
    title: `User ${param("user")}`,
    about: "The visits in which the app named this user",
    body: [
      part("Visits", scoped("sessions"), visitCard),
      part("Errors", scoped("errors"), ({ errors, truncated }) => card("Errors", errorTable(errors), truncated && link("/errors", { ...PINNED, status: "any" }, "More errors"))),
    ],
  };
}
