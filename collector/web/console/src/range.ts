// The time range's controls: a menu, a from and a to, and a link that pins it.
import { form, menu, type Option } from "./controls";
import { type Child, h } from "./dom";
import { moment } from "./format";
import { here, param, RANGE } from "./url";

const RANGES: Option[] = [
  ["15m", "Last 15 minutes"],
  ["1h", "Last hour"],
  ["6h", "Last 6 hours"],
  ["", "Last 24 hours"],
  ["7d", "Last 7 days"],
  ["30d", "Last 30 days"],
  ["90d", "Last 90 days"],
];

/** A time as a `datetime-local` input wants it: in the browser's zone, with no zone written. */
function local(time: string): string {
  const date = new Date(time);
  return Number.isNaN(date.getTime()) ? "" : new Date(date.getTime() - 60_000 * date.getTimezoneOffset()).toISOString().slice(0, 19);
}

function fromAndTo(): HTMLFormElement {
  const input = (time: string) => h("input", { type: "datetime-local", step: 1, required: true, value: local(time) });
  const [from, to] = [input(RANGE.since), input(RANGE.until)];
  const target = () => here({ since: new Date(from.value).toISOString(), until: new Date(to.value).toISOString(), last: "" });
  const view = form("between", target, h("label", "", "From ", from), h("label", "", "To ", to), h("button", "", "Apply"));
  view.addEventListener("input", () => {
    to.setCustomValidity(to.value > from.value ? "" : "The end must be later than the start.");
  });
  view.hidden = true;
  return view;
}

function shareLink(): HTMLElement {
  const link = h("a", { class: "button", href: here({ ...RANGE, last: "", cursor: param("cursor") }), title: "Copies a link to this page with its range fixed" }, "Share link");
  link.addEventListener("click", (event) => {
    // Without HTTPS there is no clipboard. The link is then followed, and can be copied from the address bar.
    if (!isSecureContext) return;
    event.preventDefault();
    link.href = here({ ...RANGE, last: "", cursor: param("cursor") });
    navigator.clipboard.writeText(location.origin + link.pathname + link.search).then(
      () => (link.textContent = "Link copied"),
      () => {
        location.assign(link.href);
      },
    );
  });
  return link;
}

export function rangeControls(): Child {
  const chosen = param("since") === "24h" ? "" : param("since");
  const isListed = !param("until") && RANGES.some(([value]) => value === chosen);
  const edge = (time: string) => (Date.parse(time) ? moment(Date.parse(time)) : time);
  const own: Option[] = isListed ? [] : [["own", `${edge(RANGE.since)} to ${param("until") ? edge(RANGE.until) : "now"}`]];
  const between = fromAndTo();
  const target = (since: string) => {
    between.hidden = since !== "between";
    if (since !== "between") return here({ since, until: "", last: "" });
    between.querySelector("input")?.focus();
    return undefined;
  };
  const options: Option[] = [...own, ...RANGES, ["between", "From and to…"]];
  return [menu({ id: "filter-since", label: "time range", current: isListed ? chosen : "own", options, target }), shareLink(), between];
}
