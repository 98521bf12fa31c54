// The parts of a page arrive one by one, and each fails by itself.
import { ApiError } from "./api";
import { type Child, h, nodes } from "./dom";
import { checkHealth } from "./health";
import { card } from "./widgets";

const pending = new Set<Promise<unknown>>();

/** Keeps the page marked as busy until `work` ends. It must not fail. */
export function awaited(work: Promise<unknown>): void {
  pending.add(work);
  void work.finally(() => pending.delete(work));
}

/** Resolves when every part has arrived or failed, also those that parts began. */
export async function settled(): Promise<void> {
  while (pending.size > 0) await Promise.allSettled(pending);
}

export function problem(title: string, error: unknown): HTMLElement {
  const unavailable = error instanceof ApiError && error.status === 503;
  if (unavailable) awaited(checkHealth(true));
  const message = error instanceof Error ? error.message : String(error);
  const why = unavailable ? h("details", "more", h("summary", "", "ClickHouse gave no answer for this."), h("pre", "", message)) : h("p", "", message);
  const view = card(title, h("div", { role: "alert" }, why), h("a", { href: location.pathname + location.search }, "Try again"));
  view.classList.add("problem");
  return view;
}

/** A box that takes no part in the layout. */
function box(standIn: Child, content: Promise<Child>): HTMLElement {
  const view = h("span", "part", standIn);
  awaited(
    content.then((child) => {
      view.replaceChildren(...nodes(child));
    }),
  );
  return view;
}

/** A card that says "Loading" until `answer` comes, and then gives way to what `draw` makes of it, or to the failure. */
export function part<T>(title: string, answer: Promise<T>, draw: (answer: T) => Child): HTMLElement {
  return box(h("div", "card loading", h("h2", "", title)), answer.then(draw).catch((error: unknown) => problem(title, error)));
}

/** The same for what may be missing without a word, since it is a detail or another part reports the same failure. */
export function extra<T>(answer: Promise<T>, draw: (answer: T) => Child): HTMLElement {
  return box(undefined, answer.then(draw, () => undefined));
}
