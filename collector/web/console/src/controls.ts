// Controls that lead to another address.
import { type Child, h } from "./dom";
import { awaited } from "./parts";

export type Option = [value: string, label: string];

const FOCUS_KEY = "toolwatch.focus";

/** Goes there, and lets the next page give the keyboard back to the control that has it. */
export function go(address: string, focus: Element | null = document.activeElement): void {
  sessionStorage.setItem(FOCUS_KEY, focus?.id ?? "");
  location.assign(address);
}

export function restoreFocus(): void {
  const control = document.getElementById(sessionStorage.getItem(FOCUS_KEY) ?? "");
  if (!control) return;
  sessionStorage.removeItem(FOCUS_KEY);
  control.focus();
}

interface Menu {
  id: string;
  label: string;
  current: string;
  options: Option[];
  /** Options that are still being fetched. */
  more?: Promise<Option[]>;
  /** The address for a value, or nothing to stay. */
  target: (value: string) => string | undefined;
}

/** A click on an option applies it at once. Keys only move through them, until Enter or until the focus leaves. */
export function menu({ id, label, current, options, more, target }: Menu): HTMLSelectElement {
  const element = h("select", { id, "aria-label": label });
  const fill = (given: Option[]) => {
    const all: Option[] = given.some(([value]) => value === current) ? given : [...given, [current, current.replaceAll(",", ", ")]];
    element.replaceChildren(...all.map(([value, text]) => h("option", { value, selected: value === current }, text)));
  };
  fill(options);
  if (more) {
    awaited(
      more.then((rest) => {
        fill([...options, ...rest]);
      }),
    );
  }
  let byKey = false;
  let unapplied = false;
  const apply = (focus: Element | null) => {
    unapplied = false;
    const address = element.value === current ? undefined : target(element.value);
    if (address !== undefined) go(address, focus);
  };
  element.addEventListener("keydown", (event) => {
    if (event.key === "Escape") element.value = current;
    if (event.key === "Enter" && unapplied) {
      event.preventDefault();
      apply(element);
    }
    byKey = event.key !== "Enter";
  });
  for (const type of ["keyup", "pointerdown"]) element.addEventListener(type, () => (byKey = false));
  element.addEventListener("change", () => {
    if (byKey) unapplied = true;
    else apply(element);
  });
  element.addEventListener("blur", ({ relatedTarget }) => {
    byKey = false;
    if (unapplied) apply(relatedTarget instanceof Element ? relatedTarget : null);
  });
  // Back restores the page as it was left, with the choice that led away from it.
  addEventListener("pageshow", () => (element.value = current));
  return element;
}

/** A form that leads to the address that `target` gives when it is submitted. */
export function form(name: string, target: () => string, ...children: Child[]): HTMLFormElement {
  const element = h("form", name, children);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    go(target());
  });
  addEventListener("pageshow", () => {
    element.reset();
  });
  return element;
}
