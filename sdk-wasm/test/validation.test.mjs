import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import Ajv from "ajv";
import { z } from "zod";
import { cores } from "./support/core.mjs";

const DRAFT7 = "http://json-schema.org/draft-07/schema#";
const conformance = process.env.TOOLWATCH_CONFORMANCE_DIR;
const skip = !conformance && "TOOLWATCH_CONFORMANCE_DIR is not set";

/** The groups of the JSON Schema Test Suite, each marked if the SDK may leave it unchecked. */
function suite() {
  const folder = join(conformance, "json-schema/draft2020-12");
  return readdirSync(folder).flatMap((file) =>
    JSON.parse(readFileSync(join(folder, file), "utf8")).map((group) => ({
      ...group,
      optional: /refRemote|vocabulary/.test(file) || /"unevaluated|"\$dynamicRef|"\$ref":"https:\/\/json-schema/.test(JSON.stringify(group.schema)),
    })),
  );
}

function assertConforms(t, core, groups) {
  let required = 0;
  let judged = 0;
  for (const { schema, tests, description, optional } of groups) {
    for (const { data, valid, description: name } of tests) {
      const [verdict] = core.validate(schema, data);
      if (verdict !== "unchecked") assert.equal(verdict, valid ? "passed" : "failed", `${description}: ${name}`);
      if (!optional) required++;
      if (!optional && verdict !== "unchecked") judged++;
    }
  }
  t.diagnostic(`judged ${judged} of ${required}`);
  assert.ok(required > 700 && judged >= 0.95 * required);
}

/** The suite's schemas in draft-07's spelling, where it has one and Ajv gives the suite's verdicts for it. */
function asDraft7(group) {
  const text = JSON.stringify(group.schema, (_, node) => {
    if (node?.constructor !== Object) return node;
    const { $schema, $anchor, prefixItems, dependentRequired, dependentSchemas, ...rest } = node;
    if (prefixItems) Object.assign(rest, { additionalItems: rest.items, items: prefixItems });
    if ($anchor) rest.$id ??= `#${$anchor}`;
    return { ...rest, dependencies: rest.dependencies ?? dependentRequired ?? dependentSchemas };
  }).replaceAll("$defs", "definitions").replaceAll("/prefixItems/", "/items/");
  const parsed = JSON.parse(text);
  const schema = typeof parsed === "object" ? { $schema: DRAFT7, ...parsed } : parsed;
  try {
    const oracle = new Ajv({ strict: false, meta: false, validateSchema: false, validateFormats: false, ignoreKeywordsWithRef: true, logger: false }).compile(schema);
    const siblingId = /"\$id":"[^"]*","\$ref"|"\$ref":"[^"]*","\$id"/.test(text); // Ajv reads it; draft-07 does not.
    return !group.optional && !siblingId && group.tests.every(({ data, valid }) => oracle(data) === valid) ? { ...group, schema } : [];
  } catch {
    return [];
  }
}

for (const [build, core] of Object.entries(cores)) {
  const judge = (schema, input) => core.validate(schema, input).join(" ");

  test(`${build}: no verdict on the 2020-12 suite is wrong, and at least 95% are given`, { skip }, (t) => assertConforms(t, core, suite()));

  test(`${build}: the same holds for draft-07`, { skip }, (t) => assertConforms(t, core, suite().flatMap(asDraft7)));

  test(`${build}: draft-07 ignores what stands beside $ref, and keywords of later drafts`, () => {
    const schema = { definitions: { any: {} }, properties: { a: { $ref: "#/definitions/any", type: "string" }, b: { prefixItems: [false] } } };
    assert.equal(judge({ $schema: DRAFT7, ...schema }, { a: 1, b: [1] }), "passed");
    assert.equal(judge(schema, { a: 1 }), "failed /a type");
    assert.equal(judge(schema, { b: [1] }), "failed /b/0 prefixItems");
  });

  test(`${build}: local references are followed, and others are unchecked`, () => {
    const schema = {
      type: "object",
      $defs: { A: { type: "integer" } },
      components: { C: { $ref: "#/$defs/A" } },
      properties: { a: { $ref: "#/$defs/A" }, b: { $ref: "#/properties/a" }, c: { $ref: "#/components/C" }, self: { $ref: "#" }, far: { $ref: "other.json#/$defs/A" }, gone: { $ref: "#/$defs/constructor" } },
    };
    assert.equal(judge(schema, { a: 1, b: 1, c: 1, self: { a: 1 } }), "passed");
    assert.equal(judge(schema, { self: { b: "x" } }), "failed /self/b type");
    assert.equal(judge(schema, { c: "x" }), "failed /c type");
    assert.equal(judge({ $defs: { a: { $id: "x", type: "string" } }, example: { $id: "x", type: "integer" }, $ref: "x" }, "s"), "passed");
    assert.equal(judge(schema, { far: "x" }), "unchecked");
    assert.equal(judge(schema, { gone: "x" }), "unchecked");
  });

  test(`${build}: an enum may be long`, () => {
    const large = { enum: Array.from({ length: 6000 }, (_, n) => n) };
    assert.deepEqual([5999, 6000, 63, 0, -1].map((value) => judge(large, value)), ["passed", "failed  enum", "passed", "passed", "failed  enum"]);
  });

  test(`${build}: dates and times are those of RFC 3339, and other formats are not checked`, () => {
    const formats = {
      date: [
        ["2026-01-31", "2024-02-29", "2000-02-29", "0001-01-01", "0000-02-29"],
        ["next Friday", "", "2026-02-29", "1900-02-29", "2026-04-31", "2026-13-01", "2026-00-10", "2026-01-00", "2026-1-5", "31/01/2026", "20260131", "2026-01-31\n", "2026-01-3১", "2026-01-31T00:00:00Z"],
      ],
      time: [
        ["08:30:00Z", "08:30:00.123456z", "23:59:59+14:00", "23:59:60Z", "15:59:60-08:00", "00:29:60+00:30"],
        ["8 pm", "08:30", "08:30:00", "24:00:00Z", "08:60:00Z", "22:59:60Z", "23:59:60+01:00", "08:30:00+24:00", "08:30:00+0100", "08:30:00.Z"],
      ],
      "date-time": [
        ["2026-01-31T08:30:00Z", "2026-01-31t08:30:00.5-05:00"],
        ["2026-01-31", "2026-01-31 08:30:00Z", "2026-01-31T08:30:00", "2026-02-30T08:30:00Z", "tomorrow at 8"],
      ],
      email: [["not an address"], []],
    };
    for (const [format, [good, bad]] of Object.entries(formats)) {
      const passes = (input, formats = true) => core.validate({ format }, input, formats)[0] === "passed";
      assert.deepEqual([...good, 7, null, ...bad].filter((input) => passes(input)), [...good, 7, null], format);
      assert.ok(bad.every((input) => passes(input, false)));
    }
  });

  test(`${build}: the pointer is escaped, and names a missing or surplus property`, () => {
    assert.equal(judge({ required: ["a/b~"] }, {}), "failed /a~1b~0 required");
    assert.equal(judge({ additionalProperties: false }, { left: undefined, extra: 1 }), "failed /extra additionalProperties");
    assert.equal(judge({ type: "object" }, []), "failed  type");
  });

  test(`${build}: deep, huge and self-referring inputs and schemas end as unchecked`, () => {
    const nest = (depth, wrap, leaf) => Array.from({ length: depth }).reduce(wrap, leaf);
    const loop = {};
    loop.next = loop;
    const chain = { properties: { next: { $ref: "#" } } };
    const doubling = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [n, n < 39 ? { allOf: Array(2).fill({ $ref: `#/$defs/${n + 1}` }) } : {}]));
    for (const [schema, input] of [
      [chain, loop],
      [chain, nest(100_000, (next) => ({ next }), {})],
      [{ $ref: "#" }, {}],
      [{ oneOf: [{ contains: { $ref: "#" } }] }, nest(1000, (inner) => [inner], [])],
      [{ patternProperties: { n: { $ref: "#" } } }, loop],
      [nest(100_000, (not) => ({ not }), {}), {}],
      [{ $defs: doubling, $ref: "#/$defs/0" }, {}],
      [{ items: { type: "number" } }, Array(2_000_000).fill(1)],
      [{ uniqueItems: true }, Array.from({ length: 100_000 }, (_, n) => n)],
      [{ uniqueItems: true }, [loop, { next: loop }]],
      [{ type: "string" }, new Date()],
    ]) {
      assert.equal(judge(schema, input), "unchecked");
    }
    assert.equal(judge(chain, nest(40, (next) => ({ next }), {})), "passed");
    assert.equal(judge({ items: { type: "object", required: ["id"] } }, Array(5000).fill({ id: 1 })), "passed");
  });
}

test("a pattern that could backtrack for ever is not run, and everyday ones are", () => {
  const judge = (pattern, text) => cores.wasm.validate({ pattern }, text)[0];
  for (const pattern of ["^(a+)+$", "^(a|a)*$", "^(\\w+\\s?)*$", "^(.*,)+$", "^(a*){20}$", "^((a+))+$", "a*a*a*a*a*a*a*a*a*a*b", "^(-?a+)*$", "("]) {
    assert.equal(judge(pattern, `${"a".repeat(60)}!`), "unchecked", pattern);
  }
  for (const [pattern, text] of [
    ["^([a-z0-9]+([._-]?[a-z0-9]+)*)+@x$", "a".repeat(18)],
    ["^(\\w+\\s?){1,5}$", `${"a".repeat(100)}!`],
    ["^((a*){9}){9}$", "aaaaaaaaaa!"],
    ["^((a+)+b)(c)$", "a".repeat(60)],
    ["^((a+)+b){0,1}(c)$", "a".repeat(60)],
    ["^([A-Za-z]+ ?){1,8}$", "Donaudampfschifffahrtsgesellschaft!"],
  ]) {
    assert.equal(judge(pattern, text), "unchecked", pattern);
  }
  const slowOnes = (count) => cores.wasm.validate({ items: { not: { pattern: "a*b" } } }, Array(count).fill("a".repeat(3000)))[0];
  assert.deepEqual([slowOnes(1), slowOnes(500)], ["passed", "unchecked"]);
  const patternOf = (type) => z.toJSONSchema(type).pattern;
  for (const [pattern, good] of [
    [patternOf(z.email()), "first.last@mail.example.com"],
    [patternOf(z.ipv4()), "192.168.100.200"],
    [patternOf(z.uuid()), "123e4567-e89b-42d3-a456-426614174000"],
    [patternOf(z.iso.datetime()), "2026-01-31T12:00:00.000Z"],
    ["^[a-z0-9]+(?:-[a-z0-9]+)*$", "a-rather-long-slug-for-a-blog-post-about-nothing"],
    ["^[\\w\\-\\_]+$", "x".repeat(100_000)],
  ]) {
    assert.deepEqual([judge(pattern, good), judge(pattern, `${good} !`)], ["passed", "failed"], pattern);
  }
});
