// Paging and searching, for lists that the API pages and for those that it gives whole.
import { button, type Child, h, nodes } from "./dom";
import { count } from "./format";
import { here, param, PINNED, remember } from "./url";
import { facts, note } from "./widgets";

const PAGE_LENGTH = 50;
/** A list this short is quicker read than searched. */
const FEW = 8;

/** Links for an answer with a `next` cursor. They pin the range, so that no row moves between pages. */
export function pager(next: string | null, first: string, further: string): HTMLElement {
  const start = param("cursor") && h("a", { href: here({}) }, first);
  return h("p", "pages", facts(start, next && h("a", { href: here({ ...PINNED, cursor: next }), rel: "next" }, further)));
}

/** A whole list with a search box, shown a page at a time. A page can have one, since the text is kept as `q`. */
export function searchable<Row>(label: string, rows: Row[], text: (row: Row) => string, draw: (rows: Row[]) => Child): Child {
  const input = h("input", { type: "search", placeholder: label, "aria-label": label, value: param("q") });
  const list = h("div", "list");
  const show = (length: number) => {
    const sought = input.value.trim().toLowerCase();
    const found = rows.filter((row) => text(row).toLowerCase().includes(sought));
    const more = button(`Show more of ${count(found.length)}`, () => {
      show(length + PAGE_LENGTH);
      (list.querySelector<HTMLElement>(".pages button") ?? input).focus({ preventScroll: true });
    });
    const body = found.length === 0 && rows.length > 0 ? note("Nothing matches this search.") : draw(found.slice(0, length));
    list.replaceChildren(...nodes([body, found.length > length && h("p", "pages", more)]));
  };
  input.addEventListener("input", () => {
    remember({ q: input.value });
    show(PAGE_LENGTH);
  });
  show(PAGE_LENGTH);
  return [(rows.length > FEW || input.value !== "") && input, list];
}
