/* Generated from collector/web/check-page by `npm run build`. Do not edit. */
"use strict";
(() => {
  // page.ts
  function note(message) {
    __toolwatchNote(JSON.stringify(message));
  }
  function timingAborts(tool) {
    const run = tool?.execute;
    if (typeof run !== "function") return tool;
    const execute = function(...args) {
      const result = run.apply(this, args);
      args[1]?.signal?.addEventListener("abort", () => {
        const aborted = performance.now();
        const settled = () => note({ settled: { tool: tool.name, after_abort_ms: performance.now() - aborted } });
        Promise.resolve(result).then(settled, settled);
      });
      return result;
    };
    return new Proxy({}, { get: (_, key) => key === "execute" ? execute : Reflect.get(tool, key) });
  }
  var hasWebMcp = typeof ModelContext !== "undefined";
  if (hasWebMcp) {
    const { registerTool } = ModelContext.prototype;
    ModelContext.prototype.registerTool = function(tool, ...rest) {
      return registerTool.call(this, timingAborts(tool), ...rest);
    };
  }
  var watch;
  var page = {
    start(profile) {
      watch = Toolwatch.init({
        app: "toolwatch-check",
        endpoint: location.origin,
        storage: false,
        wasm: false,
        async fetch(_, { body }) {
          note({ export: btoa(Array.from(body, (byte) => String.fromCharCode(byte)).join("")) });
          return new Response();
        },
        // The first hook to run, so the app's own cannot hide a call from the verdicts.
        beforeSend(record) {
          note({ record });
          if (record.attributes["toolwatch.outcome"]) queueMicrotask(() => void watch?.flush());
        },
        ...profile === "chrome" && { deadlineMs: 0 }
      });
      const sdk = Reflect.get(globalThis, /* @__PURE__ */ Symbol.for("toolwatch"));
      const { join } = sdk;
      sdk.setConsent = () => {
      };
      sdk.join = (options) => {
        const { app, release, tools = {} } = options;
        if (app) note({ app: { name: app, release: release?.toString() } });
        const unsampled = Object.entries(tools).map(([name, tool]) => [name, { ...tool, sampleRate: 1, capture: {} }]);
        join({ ...options, tools: Object.fromEntries(unsampled) });
      };
    },
    flush: () => watch?.flush(),
    describe() {
      const shown = document.body?.innerText.trim() || document.querySelector("img, svg, canvas, video");
      return { webmcp: hasWebMcp, secure: isSecureContext, blank: !shown };
    },
    /** Changes the route with no page load: by the app's own link, or as the back button would. */
    go(address) {
      const links = document.querySelectorAll("a[href]:not([target=_blank], [download])");
      const link = [...links].find(({ href }) => href === address);
      if (link) return link.click();
      const { href: oldURL, hash } = location;
      history.pushState(null, "", address);
      dispatchEvent(new PopStateEvent("popstate"));
      if (location.hash !== hash) dispatchEvent(new HashChangeEvent("hashchange", { oldURL, newURL: address }));
    },
    click(selector) {
      const element = document.querySelector(selector);
      element?.click();
      return element !== null;
    },
    removeWebMcp() {
      for (const owner of [Document.prototype, Navigator.prototype, document, navigator]) {
        Reflect.deleteProperty(owner, "modelContext");
      }
      Reflect.deleteProperty(globalThis, "ModelContext");
    }
  };
  Object.assign(globalThis, { __toolwatchPage: page });
})();
