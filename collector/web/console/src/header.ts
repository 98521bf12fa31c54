// The bar at the top of every page, and the keys that work everywhere.
import { form } from "./controls";
import { button, h } from "./dom";
import { ROUTES } from "./routes";
import { href, PAGE, param, ROOT } from "./url";

const THEME_KEY = "toolwatch.theme";
const SECTIONS = Object.entries(ROUTES).flatMap(([path, { section }]) => (section ? [{ path, ...section }] : []));

function themeButton(): HTMLElement {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = localStorage.getItem(THEME_KEY) ?? "";
  const other = () => ((localStorage.getItem(THEME_KEY) ?? system) === "dark" ? "light" : "dark");
  const label = () => (other() === "dark" ? "Dark" : "Light");
  return button(label(), (self) => {
    const theme = other();
    if (theme === system) localStorage.removeItem(THEME_KEY);
    else localStorage.setItem(THEME_KEY, theme);
    root.dataset.theme = localStorage.getItem(THEME_KEY) ?? "";
    self.textContent = label();
  });
}

function finder(): HTMLElement {
  const hint = "Trace, visit or user id";
  const value = PAGE === "/find" && param("q");
  const input = h("input", { type: "search", id: "find", placeholder: hint, "aria-label": hint, required: true, autocomplete: "off", value });
  return form("", () => href("/find", { q: input.value }), input, h("kbd", "", "/"));
}

function listenForKeys(): void {
  let previous = "";
  document.addEventListener("keydown", (event) => {
    const typing = event.target instanceof Element && event.target.matches("input, select, textarea");
    if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
    const section = SECTIONS.find(({ key }) => previous === "g" && key === event.key);
    previous = event.key;
    if (section) location.assign(href(section.path));
    if (event.key === "/") {
      event.preventDefault();
      document.getElementById("find")?.focus();
    }
  });
}

export function mountHeader(header: HTMLElement): void {
  const links = SECTIONS.map(({ name, key, path }) => {
    const current = path === (ROUTES[PAGE]?.under ?? PAGE);
    return h("a", { href: href(path), title: `g then ${key}`, "aria-current": current && "page" }, name);
  });
  const brand = h("a", { class: "brand", href: `${ROOT}/` }, h("img", { src: `${ROOT}/console/icon.svg`, alt: "", width: 24, height: 24 }), "Toolwatch");
  header.replaceChildren(brand, h("nav", { "aria-label": "Sections" }, links), finder(), themeButton());
  // On a phone the sections scroll sideways.
  header.querySelector("nav")?.scrollTo(links.find((link) => link.ariaCurrent)?.offsetLeft ?? 0, 0);
  listenForKeys();
}
