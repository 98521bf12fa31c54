// What `toolwatch check` runs in every document, before the SDK and the page's own scripts.
// It reports through a DevTools binding, and the check calls the functions of `__toolwatchPage`.

type Execute = (this: unknown, input: unknown, client?: { signal?: AbortSignal }) => unknown;
type Tool = { name: string; execute: Execute };
type Context = { registerTool(tool: Tool, ...rest: unknown[]): unknown };
/** Read by `collector/src/check/observed.rs`. */
type Note = { export: string } | { settled: { tool: string; after_abort_ms: number } };

declare const __toolwatchNote: (json: string) => void;
declare const Toolwatch: { init(options: object): unknown };
declare const ModelContext: { prototype: Context } | undefined;

function note(message: Note): void {
  __toolwatchNote(JSON.stringify(message));
}

function forward(otlp: Uint8Array): void {
  note({ export: btoa(Array.from(otlp, (byte) => String.fromCharCode(byte)).join("")) });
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
      ...(profile === "chrome" && { deadlineMs: 0 }),
    });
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

Object.assign(globalThis, { __toolwatchPage: page, __toolwatchCheck: forward });

export {};
