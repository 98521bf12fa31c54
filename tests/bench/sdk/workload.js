// The tools, and a caller that treats them as a host does: `execute` is read once, each call gets a
// new input and a new signal, and its result is awaited and serialised.

{
  // Flushing back to back, OpenTelemetry outruns the browser's keepalive allowance and then waits
  // a second to retry. So both send without keepalive.
  const send = fetch;
  globalThis.fetch = (url, request) => send(url, { ...request, keepalive: false });

  const inputSchema = {
    type: "object",
    required: ["name"],
    additionalProperties: false,
    properties: {
      name: { type: "string", maxLength: 80 },
      rating: { type: "integer", minimum: 1, maximum: 5 },
      tags: { type: "array", items: { enum: ["food", "view", "work"] } },
    },
  };
  const toolsFor = (things, execute) => things.map((thing) => ({ name: `save_${thing}`, description: "Saves it.", inputSchema, execute }));
  const fixed = () => ({ saved: true, id: 12_345 });
  let answers = 0;
  const varied = () => ({ saved: true, note: "x".repeat(answers++ % 97) });
  const awaiting = (answer) => async () => await answer();
  const TOOLS = {
    sync: toolsFor(["place"], fixed),
    async: toolsFor(["place"], awaiting(fixed)),
    mixed: toolsFor(["place", "route", "note", "photo"], awaiting(varied)),
  };

  let monitored;
  globalThis.useTools = (kind) => void (monitored = TOOLS[kind].map((tool) => globalThis.sdk.wrap(tool).execute));

  globalThis.callTool = (number = 0) =>
    monitored[number % monitored.length]({ name: "Harbour Cafe", rating: 4, tags: ["food", "view"] }, { signal: new AbortController().signal });

  globalThis.makeCalls = async (count, batch) => {
    for (let made = 1; made <= count; made++) {
      globalThis.lastAnswer = JSON.stringify(await globalThis.callTool(made));
      if (made % batch === 0) await globalThis.sdk.flush();
    }
  };
}
