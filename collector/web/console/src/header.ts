// The bar at the top of every page, and the keys that work everywhere.
import { button, h } from "./dom";
import { href } from "./url";

const THEME_KEY = "toolwatch.theme";
const SECTIONS = [
  { name: "Overview", key: "o", path: "/", within: ["/tool"] },
  { name: "Errors", key: "e", path: "/errors", within: ["/error"] },
  { name: "Calls", key: "c", path: "/calls", within: ["/trace", "/session"] },
  { name: "Releases", key: "r", path: "/releases", within: [] },
  { name: "Findings", key: "f", path: "/findings", within: [] },
];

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
  const hint = "Trace or session id";
  const input = h("input", { type: "search", id: "find", placeholder: hint, "aria-label": hint, required: true, autocomplete: "off" });
  const form = h("form", "", input, h("kbd", "", "/"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const text = input.value.trim();
    const trace = /^(?:00-)?([\da-f]{32})(?:-[\da-f]{16}-[\da-f]{2})?$/i.exec(text)?.[1];
    location.assign(href(trace ? "/trace" : "/session", { id: trace ?? text }));
  });
  return form;
}

function listenForKeys(): void {
  let previous = "";
  document.addEventListener("keydown", (event) => {
    const typing = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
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
  const links = SECTIONS.map(({ name, key, path, within }) => {
    const current = [path, ...within].includes(location.pathname);
    return h("a", { href: href(path), title: `g then ${key}`, "aria-current": current && "page" }, name);
  });
  const brand = h("a", { class: "brand", href: "/" }, h("img", { src: "/console/icon.svg", alt: "", width: 24, height: 24 }), "Toolwatch");
  header.replaceChildren(brand, h("nav", { "aria-label": "Sections" }, links), finder(), themeButton());
  listenForKeys();
}
