// What the plain test apps share: registration, and a router with a home and a basket screen.

export const object = (properties, required = Object.keys(properties)) => ({ type: "object", properties, required });
export const text = (description) => ({ type: "string", description });

export const sleep = (ms, signal) =>
  new Promise((resolve, reject) => {
    setTimeout(resolve, ms);
    signal?.addEventListener("abort", () => reject(signal.reason));
  });

export const write = (name, inputSchema, execute, options) =>
  document.modelContext?.registerTool({ name, description: `Changes ${name}.`, inputSchema, execute }, options);

export const read = (name, inputSchema, execute, description = `Reads ${name}.`) =>
  document.modelContext?.registerTool({ name, description, inputSchema, execute, annotations: { readOnlyHint: true } });

/** Calls `enter(signal)` on the way to /basket, and aborts the signal on the way out. */
export function route(enter) {
  let screen;
  const show = () => {
    screen?.abort();
    document.body.innerHTML = `<h1>${location.pathname}</h1><button id="home">Home</button>`;
    document.querySelector("#home").onclick = () => (history.pushState(null, "", "/"), show());
    if (location.pathname === "/basket") enter((screen = new AbortController()).signal);
  };
  addEventListener("popstate", show);
  show();
}
