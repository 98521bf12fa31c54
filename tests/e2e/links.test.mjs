import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { root } from "./support/process.mjs";

const docs = readdirSync(join(root, "docs")).filter((name) => name.endsWith(".md")).map((name) => `docs/${name}`);
const prose = (page) => readFileSync(join(root, page), "utf8").replaceAll(/^```[^]*?^```/gm, "");
const links = (page) => [...prose(page).matchAll(/\]\((?!https?:)([^)]+)\)/g)].map(([, link]) => link);

/** The anchors that GitHub gives a page's headings. */
const anchors = (page) =>
  [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) => heading.toLowerCase().replaceAll(/[^\w -]/g, "").replaceAll(" ", "-"));

test("every relative link in the manual leads to a file, and to its heading", () => {
  const broken = ["README.md", "sdk-wasm/README.md", ...docs].flatMap((page) =>
    links(page).flatMap((link) => {
      const [path, anchor] = link.split("#");
      const target = path ? join(dirname(page), path) : page;
      const sound = existsSync(join(root, target)) && (!anchor || anchors(target).includes(anchor));
      return sound ? [] : [`${page}: ${link}`];
    }),
  );
  assert.deepEqual(broken, []);
});

test("the README leads to every page", () => {
  assert.deepEqual(docs.filter((page) => !links("README.md").includes(page)), []);
});
