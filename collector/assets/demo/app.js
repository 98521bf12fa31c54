/* Generated from collector/web/sample-app/src by `npm run build`. Do not edit. */
"use strict";
(() => {
  // faults.ts
  var faults = {
    none: { label: "None", hint: "The call is recorded as ok." },
    throw: { label: "Throw an error", hint: "Recorded as thrown, with the stack." },
    error: { label: "Return an error", hint: "Recorded as returned_error." },
    handled: { label: "Return a next action", hint: "Recorded as handled: the agent is told what to do." },
    input: { label: "Send bad input", hint: "The button breaks the schema. Recorded as invalid_input." },
    slow: { label: "Take 12 seconds", hint: "Recorded as deadline_missed at 10 s, then as a late result." },
    stale: { label: "Run on a closed screen", hint: "Recorded as stale." },
    cancel: { label: "Cancel halfway", hint: "The button gives up after half a second. Recorded as cancelled." }
  };
  var sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  function withFault(tool, chosen) {
    return {
      ...tool,
      async execute(input, client) {
        switch (chosen()) {
          case "throw":
            throw new TypeError("The places service sent no list");
          case "error":
            return { error: "The places service is unavailable" };
          case "handled":
            return { error: "signed_out", message: "Nobody is signed in.", next_action: "Ask the wearer to sign in." };
          case "stale":
            Toolwatch.callOf().stale("its screen was closed");
            break;
          case "slow":
            await sleep(12e3);
            break;
          case "cancel":
            await sleep(3e3);
            client?.signal?.throwIfAborted();
            break;
        }
        return tool.execute(input, client);
      }
    };
  }

  // keys.ts
  var wrapped = (index, length) => (index + length) % length;
  function steerByArrowKeys(event) {
    const focused = document.activeElement;
    if (event.key === "ArrowUp" || event.key === "ArrowDown") {
      const stops = [...document.querySelectorAll("button, select, a")];
      const next = stops.findIndex((stop) => stop === focused) + (event.key === "ArrowUp" ? -1 : 1);
      stops[wrapped(next, stops.length)]?.focus();
      event.preventDefault();
    } else if ((event.key === "ArrowLeft" || event.key === "ArrowRight") && focused instanceof HTMLSelectElement) {
      focused.selectedIndex = wrapped(focused.selectedIndex + (event.key === "ArrowLeft" ? -1 : 1), focused.length);
      focused.dispatchEvent(new Event("change"));
      event.preventDefault();
    }
  }

  // places.ts
  var places = [
    { id: "harbour-cafe", name: "Harbour Caf\xE9", about: "Coffee by the water", metres: 240 },
    { id: "night-market", name: "Night Market", about: "Street food until late", metres: 650 },
    { id: "hill-garden", name: "Hill Garden", about: "Tea and a view", metres: 1200 }
  ];
  var saved = /* @__PURE__ */ new Set();
  function placeWithId(id) {
    const place = places.find((candidate) => candidate.id === id);
    if (!place) throw new RangeError("There is no place with that id");
    return place;
  }
  function go(path) {
    if (path !== location.pathname) history.pushState(null, "", path);
    render();
  }
  function link(label, note, path) {
    const button = document.createElement("button");
    button.append(label, Object.assign(document.createElement("small"), { textContent: note }));
    button.addEventListener("click", () => go(path));
    return button;
  }
  function render() {
    const screen = document.querySelector("#screen");
    if (!screen) return;
    const hadFocus = screen.contains(document.activeElement);
    const note = (place) => `${saved.has(place.id) ? "\u2605 saved, " : ""}${place.metres} m`;
    const open = places.find((place) => location.pathname === `/places/${place.id}`);
    if (open) {
      screen.replaceChildren(
        Object.assign(document.createElement("h2"), { textContent: open.name }),
        Object.assign(document.createElement("p"), { textContent: `${open.about}, ${note(open)}` }),
        link("Back to the list", "", "/")
      );
    } else {
      screen.replaceChildren(...places.map((place) => link(place.name, note(place), `/places/${place.id}`)));
    }
    if (hadFocus) screen.querySelector("button")?.focus();
  }

  // tools.ts
  var onePlace = {
    type: "object",
    properties: { id: { type: "string", description: "The id of a place, as search_places returned it." } },
    required: ["id"]
  };
  var samples = [
    {
      input: { query: "market" },
      badInput: { query: 42 },
      tool: {
        name: "search_places",
        description: "Finds nearby places by name or by what they offer.",
        inputSchema: {
          type: "object",
          properties: { query: { type: "string", description: "What the wearer is looking for." } },
          required: ["query"]
        },
        annotations: { readOnlyHint: true },
        async execute({ query }) {
          if (typeof query !== "string") throw new TypeError("query must be text");
          const words = query.toLowerCase();
          return { places: places.filter(({ name, about }) => `${name} ${about}`.toLowerCase().includes(words)) };
        }
      }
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
        }
      }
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
          const { traceparent } = Toolwatch.callOf(input);
          const response = await fetch(`/api/walk?metres=${place.metres}`, { headers: traceparent ? { traceparent } : {} });
          if (!response.ok) throw new Error(`The directions service answered ${response.status}`);
          return { to: place.name, ...await response.json() };
        }
      }
    }
  ];

  // main.ts
  function element(id, kind) {
    const found = document.getElementById(id);
    if (!(found instanceof kind)) throw new Error(`index.html has no #${id}`);
    return found;
  }
  var toolMenu = element("tool", HTMLSelectElement);
  var faultMenu = element("fault", HTMLSelectElement);
  var output = element("result", HTMLOutputElement);
  var chosenFault = () => faultMenu.value;
  var watch = Toolwatch.init({
    endpoint: document.body.dataset.endpoint ?? location.origin,
    app: "sample-app",
    release: "1.0.0",
    environment: "demo",
    tools: { save_place: { routes: ["/places/*"] } }
  });
  var context = document.modelContext;
  var tools = samples.map((sample) => withFault(sample.tool, chosenFault));
  for (const tool of tools) context?.registerTool(tool);
  async function invoke(tool, input, signal) {
    const registered = (await context?.getTools?.())?.find(({ name }) => name === tool.name);
    if (registered && context?.executeTool) return context.executeTool(registered, input, { signal });
    return JSON.stringify(await watch.wrap(tool).execute(input, { signal }));
  }
  async function callChosenTool() {
    const sample = samples[toolMenu.selectedIndex];
    const tool = tools[toolMenu.selectedIndex];
    if (!sample || !tool) return;
    const fault = chosenFault();
    if (sample.path) go(fault === "stale" ? "/" : sample.path);
    const caller = new AbortController();
    if (fault === "cancel") setTimeout(() => caller.abort(), 500);
    output.value = `${tool.name} is running\u2026`;
    try {
      const input = structuredClone(fault === "input" ? sample.badInput : sample.input);
      output.value = `${tool.name} returned ${await invoke(tool, input, caller.signal)}`;
    } catch (error) {
      output.value = `${tool.name} failed: ${String(error)}`;
    }
    await watch.flush();
  }
  function showHint() {
    element("hint", HTMLElement).textContent = faults[chosenFault()].hint;
  }
  toolMenu.append(...tools.map(({ name }) => new Option(name)));
  faultMenu.append(...Object.entries(faults).map(([value, { label }]) => new Option(label, value)));
  faultMenu.addEventListener("change", showHint);
  element("host", HTMLElement).textContent = context ? "WebMCP is on" : "No WebMCP here: the button stands in";
  element("call", HTMLButtonElement).addEventListener("click", callChosenTool);
  addEventListener("keydown", steerByArrowKeys);
  addEventListener("popstate", render);
  showHint();
  render();
  toolMenu.focus();
})();
