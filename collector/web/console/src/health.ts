// Says on every page when the collector cannot store or read calls.
import { get, type Status } from "./api";
import { type Child, h, nodes } from "./dom";
import { bytes, duration } from "./format";
import { runbookHref } from "./url";

const RECHECK_MS = 3000;

export const healthBanner = h("section", { class: "banner", "aria-label": "The collector’s health", hidden: true });

function describe({ clickhouse_up, spool_full, waiting_bytes, waiting_seconds }: Status, queryFailed: boolean): Child {
  if (clickhouse_up && !queryFailed && !spool_full) return false;
  const waiting = waiting_bytes > 0 && `${bytes(waiting_bytes)} are waiting, the oldest for ${duration(1000 * waiting_seconds)}. `;
  return [
    h("strong", "", clickhouse_up && !queryFailed ? "Calls are not being stored. " : "ClickHouse is not answering. "),
    spool_full ? "The collector’s disk has no more room, so new calls are refused. " : "New calls wait on the collector’s disk, and are stored when it is back. ",
    waiting,
    h("a", { href: runbookHref("store_unreachable") }, "Runbook"),
  ];
}

let queryFailed = false;

/** Asks the collector how it is. `unavailable` says that a request just failed for want of ClickHouse. */
export async function checkHealth(unavailable = false): Promise<void> {
  queryFailed ||= unavailable;
  const status = await get("status").catch(() => undefined);
  healthBanner.replaceChildren(...nodes(status && describe(status, queryFailed)));
  healthBanner.hidden = !healthBanner.hasChildNodes();
}

/** Checks now, and again for as long as the page waits for answers. */
export function watchHealth(isWaiting: () => boolean): void {
  void checkHealth();
  setTimeout(() => {
    if (isWaiting()) watchHealth(isWaiting);
  }, RECHECK_MS);
}
