// The app itself: a list of places at /, and one place at /places/ID.

export const places = [
  { id: "harbour-cafe", name: "Harbour Café", about: "Coffee by the water", metres: 240 },
  { id: "night-market", name: "Night Market", about: "Street food until late", metres: 650 },
  { id: "hill-garden", name: "Hill Garden", about: "Tea and a view", metres: 1200 },
];

export const saved = new Set<string>();

export function placeWithId(id: unknown): (typeof places)[number] {
  const place = places.find((candidate) => candidate.id === id);
  if (!place) throw new RangeError("There is no place with that id");
  return place;
}

export function go(path: string): void {
  if (path !== location.pathname) history.pushState(null, "", path);
  render();
}

function link(label: string, note: string, path: string): HTMLButtonElement {
  const button = document.createElement("button");
  button.append(label, Object.assign(document.createElement("small"), { textContent: note }));
  button.addEventListener("click", () => go(path));
  return button;
}

export function render(): void {
  const screen = document.querySelector("#screen");
  if (!screen) return;
  const hadFocus = screen.contains(document.activeElement);
  const note = (place: (typeof places)[number]) => `${saved.has(place.id) ? "★ saved, " : ""}${place.metres} m`;
  const open = places.find((place) => location.pathname === `/places/${place.id}`);
  if (open) {
    screen.replaceChildren(
      Object.assign(document.createElement("h2"), { textContent: open.name }),
      Object.assign(document.createElement("p"), { textContent: `${open.about}, ${note(open)}` }),
      link("Back to the list", "", "/"),
    );
  } else {
    screen.replaceChildren(...places.map((place) => link(place.name, note(place), `/places/${place.id}`)));
  }
  if (hadFocus) screen.querySelector("button")?.focus();
}
