// What `toolwatch check` runs in every document, before the SDK and the page's own scripts.
// It reports through a DevTools binding, and the check calls the functions of `__toolwatchPage`.

import type { Options, SpanRecord } from "../../../sdk-wasm/src/types.js";

type Execute = (this: unknown, input: unknown, client?: { signal?: AbortSignal }) => unknown;
type Tool = { name: string; execute: Execute };
type Context = { registerTool(tool: Tool, ...rest: unknown[]): unknown };
/** Read by `collector/src/check/observed.rs`. */
type Note =
  | { record: SpanRecord }
  | { app: { name: string; release: string | undefined; error_messages: boolean } }
  | { settled: { tool: string; after_abort_ms: number } };
/** The page's one SDK. Every later copy, by tag or in a bundle, hands its calls to this one. */
type SharedSdk = { join(options: Options): void; setConsent(granted: boolean): void };

declare const __toolwatchNote: (json: string) => void;
declare const Toolwatch: { init(options: Options): unknown };
declare const ModelContext: { prototype: Context } | undefined;

function note(message: Note): void {
  __toolwatchNote(JSON.stringify(message));
}

/** The browser answers a cancel at once, so only the page can tell how long the tool ran on. */
function timingAborts(tool: Tool): Tool {
  const run = tool?.execute;
  if (typeof run !== "function") return tool;
  const execute: Execute = function (...args) {
    const result = run.apply(this, args);
    args[1]?.signal?.addEventListener("abort", () => {
      const aborted = performance.now();
      const settled = () => note({ settled: { tool: tool.name, after_abort_ms: performance.now() - aborted } });
      Promise.resolve(result).then(settled, settled);
    });
    return result;
  };
  // Over an empty target, since the tool may be frozen or have getters with private state.
  return new Proxy({} as Tool, { get: (_, key) => (key === "execute" ? execute : Reflect.get(tool, key)) });
}

const hasWebMcp = typeof ModelContext !== "undefined";
if (hasWebMcp) {
  const { registerTool } = ModelContext.prototype;
  ModelContext.prototype.registerTool = function (tool, ...rest) {
    return registerTool.call(this, timingAborts(tool), ...rest);
  };
}

const page = {
  start(profile: "meta" | "chrome"): void {
    Toolwatch.init({
      app: "toolwatch-check",
      endpoint: location.origin,
      storage: false,
      fetch: async () => new Response(),
      beforeSend: (record) => note({ record }),
      ...(profile === "chrome" && { deadlineMs: 0 }),
    });
    const sdk = Reflect.get(globalThis, Symbol.for("toolwatch")) as SharedSdk;
    const { join } = sdk;
    // The app's options decide the verdicts, but may not hide a call from the check.
    sdk.setConsent = () => {};
    sdk.join = (options) => {
      const { app, release, errorMessages, tools = {} } = options;
      note({ app: { name: app, release: release?.toString(), error_messages: errorMessages !== false } });
      const unsampled = Object.entries(tools).map(([name, tool]) => [name, { ...tool, sampleRate: 1, capture: {} }]);
      join({ ...options, tools: Object.fromEntries(unsampled) });
    };
  },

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
