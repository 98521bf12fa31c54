// A stand-in for the glasses' WebMCP host, written from Meta's developer material. No device was used.

export const GLASSES_AGENT = "Mozilla/5.0 (Linux; Android 14; Greatwhite Build/1; wv) AppleWebKit/537.36 Chrome/140.0.0.0 Mobile Safari/537.36";

/** Runs in the page before its scripts. `globalThis.registerReturns` sets what `registerTool` gives back. */
export function installGlassesHost() {
  const tools = new Map();
  document.modelContext = {
    registerTool(tool, { signal } = {}) {
      if (tools.has(tool.name)) throw (globalThis.hostError = new Error("duplicate"));
      tools.set(tool.name, tool);
      signal?.addEventListener("abort", () => tools.delete(tool.name));
      return globalThis.registerReturns;
    },
  };
  globalThis.hostTools = tools;

  /** Arrays and objects travel as JSON strings, and after ten seconds the host aborts and stops listening. */
  globalThis.speak = (name, input = {}) => {
    const flat = Object.entries(input).map(([key, value]) => [key, typeof value === "object" ? JSON.stringify(value) : value]);
    const signal = AbortSignal.timeout(10_000);
    const gaveUp = new Promise((done) => signal.addEventListener("abort", () => done("timed out")));
    return Promise.race([gaveUp, (async () => tools.get(name).execute(Object.fromEntries(flat), { signal }))()]);
  };
}
