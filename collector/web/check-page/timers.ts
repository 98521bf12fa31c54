// Follows the short timers that a tool sets, since one of them may navigate or render after the tool has answered.

const LONGEST_MS = 2000;
const { setTimeout, clearTimeout, requestAnimationFrame } = window;
/** When each timer is due. */
const timers = new Map<unknown, number>();
let running = 0;

Object.assign(window, {
  setTimeout(handler: TimerHandler, delay?: number, ...args: unknown[]) {
    const id = setTimeout(handler, delay, ...args);
    if (running && (delay ?? 0) <= LONGEST_MS) timers.set(id, performance.now() + Number(delay ?? 0));
    return id;
  },
  clearTimeout(id?: number) {
    timers.delete(id);
    clearTimeout(id);
  },
});

/** Runs a tool's `execute`. Timers count as its own until it has settled. */
export function during(execute: () => unknown): unknown {
  const settled = () => running--;
  let result: unknown;
  running++;
  try {
    return (result = execute());
  } finally {
    if (result instanceof Promise) result.then(settled, settled);
    else settled();
  }
}

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** Waits until those timers have fired, and the page has rendered what they and the tool changed. */
export async function rest(): Promise<void> {
  const due = Math.max(0, ...timers.values());
  timers.clear();
  await sleep(due - performance.now());
  await Promise.race([new Promise((resolve) => requestAnimationFrame(resolve)), sleep(100)]);
  await sleep(0);
}
