// `toolwatch check` on pages that take their time, change under it, or come from another Chrome.
import { describe, test } from "node:test";
import { assertFound, check, serveApp } from "./check/support.mjs";

describe("check", { concurrency: 2 }, () => {
  test("works where getTools() has Chrome 160's shape, with a frame that has tools of its own", async (t) => {
    const source = `
      const { getTools } = ModelContext.prototype;
      const members = ["name", "title", "description", "inputSchema", "outputSchema", "annotations", "origin"];
      const asTool = (old) => Object.create({ ...Object.fromEntries(members.map((key) => [key, old[key] ?? null])), source: old.window });
      ModelContext.prototype.getTools = async function () { return (await getTools.call(this)).map(asTool); };
      if (window === top) {
        read("outer", object({ city: text("The city.") }), () => "sunny");
        write("shape", undefined, async () => JSON.stringify(await document.modelContext.getTools()));
        document.body.append(Object.assign(document.createElement("iframe"), { src: "/frame" }));
      } else {
        read("inner", undefined, () => "framed");
      }`;
    const steps = [{ call: "inner", expect: { result: "framed" } }, { call: "shape", expect: { contains: "[{},{}" } }];
    const result = await check((await serveApp(t, { source })).url, ["--profile", "chrome"], { steps });
    assertFound(result, 1, ["outer accepts_invalid_input"]);
  });

  test("gives the page the language that is asked for", async (t) => {
    const source = `write("language", undefined, async () => [navigator.language, (1.5).toLocaleString(), await (await fetch("/asked")).text()])`;
    const app = await serveApp(t, { source }, { routes: { "/asked": (request, response) => response.end(request.headers["accept-language"].split(",")[0]) } });
    const steps = [{ call: "language", expect: { result: ["de-DE", "1,5", "de-DE"] } }];
    assertFound(await check(app.url, ["--language", "de_de"], { steps }), 0, []);
  });
});
