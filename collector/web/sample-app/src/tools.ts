// The tools that the app publishes, each with the input that the button sends.
import { placeWithId, places, render, saved } from "./places";

export interface Sample {
  tool: Tool;
  input: ToolInput;
  badInput: ToolInput;
  /** The screen that the tool belongs to, if it has one. */
  path?: string;
}

const onePlace = {
  type: "object",
  properties: { id: { type: "string", description: "The id of a place, as search_places returned it." } },
  required: ["id"],
};

export const samples: Sample[] = [
  {
    input: { query: "market" },
    badInput: { query: 42 },
    tool: {
      name: "search_places",
      description: "Finds nearby places by name or by what they offer.",
      inputSchema: {
        type: "object",
        properties: { query: { type: "string", description: "What the wearer is looking for." } },
        required: ["query"],
      },
      annotations: { readOnlyHint: true },
      async execute({ query }) {
        if (typeof query !== "string") throw new TypeError("query must be text");
        const words = query.toLowerCase();
        return { places: places.filter(({ name, about }) => `${name} ${about}`.toLowerCase().includes(words)) };
      },
    },
  },
  {
    input: { id: "harbour-cafe" },
    badInput: { id: 7 },
    path: "/places/harbour-cafe",
    tool: {
      name: "save_place",
      description: "Saves the place that is showing to the wearer's list.",
      inputSchema: onePlace,
      async execute({ id }) {
        const place = placeWithId(id);
        saved.add(place.id);
        render();
        return { saved: place.name };
      },
    },
  },
  {
    input: { id: "hill-garden" },
    badInput: {},
    tool: {
      name: "get_directions",
      description: "Says how long the walk to a place takes.",
      inputSchema: onePlace,
      annotations: { readOnlyHint: true },
      async execute(input) {
        const place = placeWithId(input.id);
        // The header puts the backend's span in this call's trace.
        const { traceparent } = Toolwatch.callOf(input);
        const response = await fetch(`/api/walk?metres=${place.metres}`, { headers: traceparent ? { traceparent } : {} });
        if (!response.ok) throw new Error(`The directions service answered ${response.status}`);
        return { to: place.name, ...((await response.json()) as { minutes: number }) };
      },
    },
  },
];
