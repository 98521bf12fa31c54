// The page under test: ten tools on the browser's own WebMCP, and an agent that calls them.
// `globalThis.sdk` is set before this runs.

{
  const THINGS = ["place", "route", "note", "photo", "list", "trip", "review", "contact", "ticket", "receipt"];
  const inputSchema = {
    type: "object",
    required: ["name"],
    additionalProperties: false,
    properties: {
      name: { type: "string", maxLength: 80, description: "What the user calls it." },
      rating: { type: "integer", minimum: 1, maximum: 5 },
      tags: { type: "array", items: { enum: ["food", "view", "work"] } },
    },
  };
  const input = () => ({ name: "Harbour Cafe", rating: 4, tags: ["food", "view"] });

  /** The last tool always throws, so one call in ten fails. */
  const tools = THINGS.map((thing, index) => ({
    name: `save_${thing}`,
    description: `Saves a ${thing} for the user.`,
    inputSchema,
    async execute({ name }) {
      await new Promise((done) => setTimeout(done, 30));
      if (index === THINGS.length - 1) throw new Error(`Could not save the ${thing}`);
      return { saved: true, id: 12_345 + index, name };
    },
  }));
  for (const tool of tools) void document.modelContext.registerTool(globalThis.sdk.prepare(tool));

  globalThis.callTool = async (number) => {
    const listed = await document.modelContext.getTools();
    const tool = listed.find(({ name }) => name === tools[number % tools.length].name);
    await document.modelContext.executeTool(tool, input()).catch(() => {});
  };

  /** For the heap's growth: many calls with no host between. */
  globalThis.callOften = async (count) => {
    const { execute } = globalThis.sdk.wrap({ ...tools[0], execute: async () => ({ saved: true }) });
    for (let made = 1; made <= count; made++) {
      await execute(input(), { signal: new AbortController().signal });
      if (made % 500 === 0) await globalThis.sdk.flush();
    }
  };
}
