/* Generated from collector/web/check-page by `npm run build`. Do not edit. */
"use strict";
(() => {
  // timers.ts
  var LONGEST_MS = 2e3;
  var { setTimeout, clearTimeout, requestAnimationFrame } = window;
  var timers = /* @__PURE__ */ new Map();
  var running = 0;
  Object.assign(window, {
    setTimeout(handler, delay, ...args) {
      const id = setTimeout(handler, delay, ...args);
      if (running && (delay ?? 0) <= LONGEST_MS) timers.set(id, performance.now() + Number(delay ?? 0));
      return id;
    },
    clearTimeout(id) {
      timers.delete(id);
      clearTimeout(id);
    }
  });
  function during(execute) {
    const settled = () => running--;
    let result;
    running++;
    try {
      return result = execute();
    } finally {
      if (result instanceof Promise) result.then(settled, settled);
      else settled();
    }
  }
  var sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  async function rest() {
    const due = Math.max(0, ...timers.values());
    timers.clear();
    await sleep(due - performance.now());
    await Promise.race([new Promise((resolve) => requestAnimationFrame(resolve)), sleep(100)]);
    await sleep(0);
  }

  // page.ts
  function note(message) {
    __toolwatchNote(JSON.stringify(message));
  }
  function timingAborts(tool) {
    const run = tool?.execute;
    if (typeof run !== "function") return tool;
    const execute = function(...args) {
      const result = during(() => run.apply(this, args));
      args[1]?.signal?.addEventListener("abort", () => {
        const aborted = performance.now();
        const settled = () => note({ settled: { tool: tool.name, after_abort_ms: performance.now() - aborted } });
        Promise.resolve(result).then(settled, settled);
      });
      return result;
    };
    const { annotations } = tool;
    const own = { execute, annotations: annotations && { ...annotations, readOnlyHint: annotations.readOnlyHint === true } };
    return new Proxy({}, { get: (_, key) => Reflect.get(Object.hasOwn(own, key) ? own : tool, key) });
  }
  var hasWebMcp = typeof ModelContext !== "undefined";
  if (hasWebMcp) {
    const { registerTool, waitForToolsUntil } = ModelContext.prototype;
    ModelContext.prototype.registerTool = function(tool, ...more) {
      return registerTool.call(this, timingAborts(tool), ...more);
    };
    ModelContext.prototype.waitForToolsUntil = function(promise) {
      const settled = () => note({ promised: false });
      note({ promised: true });
      Promise.resolve(promise).then(settled, settled);
      return waitForToolsUntil?.call(this, promise);
    };
  }
  var VALIDATOR = "toolwatch.validator";
  var validated;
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
          if (record.attributes["gen_ai.tool.name"] === VALIDATOR) {
            if (record.attributes["toolwatch.outcome"]) validated?.(record.attributes["toolwatch.validation"]);
            return null;
          }
          note({ record });
          if (record.attributes["toolwatch.outcome"]) queueMicrotask(() => void watch?.flush());
          return record;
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
    rest,
    validate: ({ schema, input }) => new Promise((resolve) => {
      validated = resolve;
      watch.wrap({ name: VALIDATOR, inputSchema: schema, execute: (_) => _ }).execute(input);
    }),
    /** What a host knows of the page without asking it. The query string may hold secrets. */
    whereabouts: () => ({ title: document.title.slice(0, 200), path: location.pathname + (/^#!?\/[^?&=]*/.exec(location.hash)?.[0] ?? "") }),
    readStorage: () => ({ origin: location.origin, entries: Object.entries(localStorage) }),
    /** Fills the storage once: what the page removes afterwards stays removed. */
    fillStorage({ origin, entries }) {
      if (location.origin !== origin || sessionStorage.getItem("toolwatch:filled")) return;
      sessionStorage.setItem("toolwatch:filled", "1");
      for (const [key, value] of entries) localStorage.setItem(key, value);
    },
    locate: (element) => ({
      tool: element.closest("form")?.getAttribute("toolname"),
      element: element.cloneNode().outerHTML.replace(/<\/[^<]*$/, "")
    }),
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
