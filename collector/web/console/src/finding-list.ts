// Findings, each with where it was seen and the calls behind it.
import type { StoredFinding } from "./api";
import { type Child, h } from "./dom";
import type { Query } from "./url";
import { badge, facts, figure, muted, when, withCode } from "./widgets";

const RELEASES_SHOWN = 8;

/** The calls that a finding's message counts, where they can be selected. */
function counted({ rule, severity }: StoredFinding): Query | undefined {
  const selections: Record<string, Query | undefined> = {
    accepts_invalid_input: { validation: "failed", outcome: "ok" },
    is_error_ignored: { only: "is_error", device: "glasses" },
    content_ignored: { only: "non_text", device: "glasses" },
    late_success: { only: severity === "error" ? "late_success,failed" : "late_success,not_failed" },
  };
  return selections[rule];
}

function message(finding: StoredFinding): Child {
  const [, calls, rest] = /^(\d+)( calls? .*)$/s.exec(finding.message) ?? [];
  const query = counted(finding);
  return query && rest ? [figure(Number(calls), { app: finding.app, tool: finding.tool, ...query }), withCode(rest)] : withCode(finding.message);
}

function whereabouts({ current, environments, releases, last_seen }: StoredFinding): HTMLElement {
  const more = releases.length > RELEASES_SHOWN ? ` and ${String(releases.length - RELEASES_SHOWN)} more` : "";
  return facts(
    current ? environments.length > 0 && `live in ${environments.join(", ")}` : "not in what is live",
    releases.length > 0 && `${releases.length > 1 ? "releases" : "release"} ${releases.slice(0, RELEASES_SHOWN).join(", ")}${more}`,
    ["last seen ", when(last_seen, "ago")],
  );
}

export function findingList(findings: StoredFinding[], subject?: (finding: StoredFinding) => Child): HTMLElement {
  const rank = ({ current, severity }: StoredFinding) => 2 * Number(!current) + Number(severity !== "error");
  const item = (finding: StoredFinding) => {
    const state = finding.current ? badge(finding.severity === "error" ? "bad" : "warn", finding.severity) : badge("good", "mended");
    const heading = facts(h("strong", "", finding.rule), subject?.(finding));
    return h("li", "", state, h("div", "", heading, h("p", "", message(finding)), h("small", "", muted(whereabouts(finding)))));
  };
  return h("ul", "findings", findings.toSorted((a, b) => rank(a) - rank(b)).map(item));
}
