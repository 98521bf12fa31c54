// What `toolwatch check` and `eval` run in every document, before the SDK and the page's own scripts.
// It reports through a DevTools binding, and they call the functions of `__toolwatchPage`.

import type { Options, SpanRecord, Watch } from "../../../sdk-wasm/src/types.js";
import { during, rest } from "./timers";

type Execute = (this: unknown, input: unknown, client?: { signal?: AbortSignal }) => unknown;
type Tool = { name: string; execute: Execute; annotations?: { readOnlyHint?: unknown } };
type Context = { registerTool(tool: Tool, ...rest: unknown[]): unknown; waitForToolsUntil?(promise: unknown): unknown };
/** Read by `collector/src/browser/observed.rs`. */
type Note =
  | { record: SpanRecord }
  | { export: string }
  | { promised: boolean }
  | { app: { name: string; release: string | undefined } }
  | { settled: { tool: string; after_abort_ms: number } };
/** The page's one SDK. Every later copy, by tag or in a bundle, hands its calls to this one. */
type SharedSdk = { join(options: Options): void; setConsent(granted: boolean): void };

declare const __toolwatchNote: (json: string) => void;
declare const Toolwatch: { init(options: Options): Watch };
declare const ModelContext: { prototype: Context } | undefined;

function note(message: Note): void {
  __toolwatchNote(JSON.stringify(message));
}

/** The browser answers a cancel at once, so only the page can tell how long the tool ran on. */
function timingAborts(tool: Tool): Tool {
  const run = tool?.execute;
  if (typeof run !== "function") return tool;
  const execute: Execute = function (...args) {
    const result = during(() => run.apply(this, args));
    args[1]?.signal?.addEventListener("abort", () => {
      const aborted = performance.now();
      const settled = () => note({ settled: { tool: tool.name, after_abort_ms: performance.now() - aborted } });
      Promise.resolve(result).then(settled, settled);
    });
    return result;
  };
  // The browser would take the text "false" for true, and a tool that says it only reads is called without leave.
  const { annotations } = tool;
  const own = { execute, annotations: annotations && { ...annotations, readOnlyHint: annotations.readOnlyHint === true } };
  // Over an empty target, since the tool may be frozen or have getters with private state.
  return new Proxy({} as Tool, { get: (_, key) => Reflect.get(Object.hasOwn(own, key) ? own : tool, key) });
}

const hasWebMcp = typeof ModelContext !== "undefined";
if (hasWebMcp) {
  const { registerTool, waitForToolsUntil } = ModelContext.prototype;
  ModelContext.prototype.registerTool = function (tool, ...more) {
    return registerTool.call(this, timingAborts(tool), ...more);
  };
  // A page that registers late says so through this. Browsers that lack it get it, since the page tests for it.
  ModelContext.prototype.waitForToolsUntil = function (promise) {
    const settled = () => note({ promised: false });
    note({ promised: true });
    Promise.resolve(promise).then(settled, settled);
    return waitForToolsUntil?.call(this, promise);
  };
}

/** A tool that only the SDK sees. Its calls are how an input is validated with no real tool running. */
const VALIDATOR = "toolwatch.validator";
let validated: ((verdict: unknown) => void) | undefined;
let watch: Watch | undefined;

const page = {
  start(profile: "meta" | "chrome"): void {
    watch = Toolwatch.init({
      app: "toolwatch-check",
      endpoint: location.origin,
      storage: false,
      wasm: false,
      async fetch(_, { body }) {
        note({ export: btoa(Array.from(body as Uint8Array, (byte) => String.fromCharCode(byte)).join("")) });
        return new Response();
      },
      // The first hook to run, so the app's own cannot hide a call from the verdicts.
      beforeSend(record) {
        if (record.attributes["gen_ai.tool.name"] === VALIDATOR) {
          if (record.attributes["toolwatch.outcome"]) validated?.(record.attributes["toolwatch.validation"]);
          return null;
        }
        note({ record });
        if (record.attributes["toolwatch.outcome"]) queueMicrotask(() => void watch?.flush());
        return record;
      },
      ...(profile === "chrome" && { deadlineMs: 0 }),
    });
    const sdk = Reflect.get(globalThis, Symbol.for("toolwatch")) as SharedSdk;
    const { join } = sdk;
    // The app's options decide the verdicts and what may be sent. Consent and sampling are about people's visits.
    sdk.setConsent = () => {};
    sdk.join = (options) => {
      const { app, release, tools = {} } = options;
      if (app) note({ app: { name: app, release: release?.toString() } });
      const unsampled = Object.entries(tools).map(([name, tool]) => [name, { ...tool, sampleRate: 1, capture: {} }]);
      join({ ...options, tools: Object.fromEntries(unsampled) });
    };
  },

  flush: () => watch?.flush(),

  rest,

  validate: ({ schema, input }: { schema: unknown; input: unknown }) =>
    new Promise((resolve) => {
      validated = resolve;
      watch!.wrap({ name: VALIDATOR, inputSchema: schema, execute: (_: unknown) => _ }).execute(input);
    }),

  /** What a host knows of the page without asking it. The query string may hold secrets. */
  whereabouts: () => ({ title: document.title.slice(0, 200), path: location.pathname + (/^#!?\/[^?&=]*/.exec(location.hash)?.[0] ?? "") }),

  readStorage: () => ({ origin: location.origin, entries: Object.entries(localStorage) }),

  /** Fills the storage once: what the page removes afterwards stays removed. */
  fillStorage({ origin, entries }: { origin: string; entries: [string, string][] }): void {
    if (location.origin !== origin || sessionStorage.getItem("toolwatch:filled")) return;
    sessionStorage.setItem("toolwatch:filled", "1");
    for (const [key, value] of entries) localStorage.setItem(key, value);
  },

  locate: (element: Element) => ({
    tool: element.closest("form")?.getAttribute("toolname"),
    element: (element.cloneNode() as Element).outerHTML.replace(/<\/[^<]*$/, ""),
  }),

  describe() {
    const shown = document.body?.innerText.trim() || document.querySelector("img, svg, canvas, video");
    return { webmcp: hasWebMcp, secure: isSecureContext, blank: !shown };
  },

  /** Changes the route with no page load: by the app's own link, or as the back button would. */
  go(address: string): void {
    const links = document.querySelectorAll<HTMLAnchorElement>("a[href]:not([target=_blank], [download])");
    const link = [...links].find(({ href }) => href === address);
    if (link) return link.click();
    const { href: oldURL, hash } = location;
    history.pushState(null, "", address);
    dispatchEvent(new PopStateEvent("popstate"));
    if (location.hash !== hash) dispatchEvent(new HashChangeEvent("hashchange", { oldURL, newURL: address }));
  },

  click(selector: string): boolean {
    const element = document.querySelector<HTMLElement>(selector);
    element?.click();
    return element !== null;
  },

  removeWebMcp(): void {
    for (const owner of [Document.prototype, Navigator.prototype, document, navigator]) {
      Reflect.deleteProperty(owner, "modelContext");
    }
    Reflect.deleteProperty(globalThis, "ModelContext");
  },
};

Object.assign(globalThis, { __toolwatchPage: page });
