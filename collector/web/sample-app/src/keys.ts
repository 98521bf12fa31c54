// The glasses have no pointer: a wristband sends the four arrows and Enter.

const wrapped = (index: number, length: number) => (index + length) % length;

export function steerByArrowKeys(event: KeyboardEvent): void {
  const focused = document.activeElement;
  if (event.key === "ArrowUp" || event.key === "ArrowDown") {
    const stops = [...document.querySelectorAll<HTMLElement>("button, select, a")];
    const next = stops.findIndex((stop) => stop === focused) + (event.key === "ArrowUp" ? -1 : 1);
    stops[wrapped(next, stops.length)]?.focus();
    event.preventDefault();
  } else if ((event.key === "ArrowLeft" || event.key === "ArrowRight") && focused instanceof HTMLSelectElement) {
    focused.selectedIndex = wrapped(focused.selectedIndex + (event.key === "ArrowLeft" ? -1 : 1), focused.length);
    focused.dispatchEvent(new Event("change"));
    event.preventDefault();
  }
}
