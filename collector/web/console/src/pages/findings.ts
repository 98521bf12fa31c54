import { scoped } from "../api";
import { params } from "../url";
import { card, cutShort, facts, findingList, note, type Page, toolLink } from "../widgets";

export async function findingsPage(): Promise<Page> {
  const { findings, truncated } = await scoped("findings", params(["tool"]));
  const list = findingList(findings, ({ app, tool }) => facts(tool && toolLink(app, tool), app));
  return {
    title: "Findings",
    about: "What is wrong that no error reports",
    body: [
      truncated && cutShort("There are too many tools to judge them all. Filter by app or release to see others."),
      card("Errors first", findings.length > 0 ? list : note("Nothing found in the descriptors or the traffic of this range.")),
    ],
  };
}
