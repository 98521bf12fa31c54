// What becomes of the queue when the page ends.
//
// A closing page never learns how its last requests fared. So it stores also what it sends, and
// the collector drops the repeat. What it can neither send nor store, it counts.

import { handOver, save } from "./backlog.js";
import { dequeue, drop, isCount, queue, queueDropCounts, type Entry } from "./queue.js";
import { isOnItsWay, link, sendLast } from "./requests.js";

const lostAmong = (entries: Entry[]): Entry[] => entries.filter((entry) => !isCount(entry) && !isOnItsWay(entry));

/** Stores the queue, with a count in place of what does not fit. Returns the entries left out: all of them, without storage. */
const saveOrCount = (willSendCounts: boolean): Entry[] => {
  let counts: Entry[] = [];
  for (;;) {
    const unsaved = save(queue);
    const lost = lostAmong(unsaved);
    if (!lost.length || unsaved.length === queue.length) return unsaved;
    // The count takes room too, so it may have to be made again with a few more.
    drop([...lost, ...counts], "page_closed");
    counts = queueDropCounts();
    for (const count of counts) count.likelyDelivered = willSendCounts;
  }
};

/** A page that `mayWake` and has no storage keeps its records in memory. */
export const leaveQueue = (mayWake: boolean): void => {
  const reachable = !link.failures && navigator.onLine;
  queueDropCounts();
  if (reachable) sendLast(queue);

  const unsaved = new Set(saveOrCount(reachable));
  handOver();
  if (reachable) sendLast(queue.filter(isCount));
  dequeue(queue.filter((entry) => !unsaved.has(entry)));

  if (mayWake) return;
  // Storage has taken none of these, so even a collector that seemed down is worth a try.
  sendLast(queue);
  drop(lostAmong(queue), "page_closed");
  queueDropCounts();
  sendLast(queue.filter(isCount));
};
