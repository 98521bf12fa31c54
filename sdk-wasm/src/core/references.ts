// Finds what each `$ref` of a schema points to, inside that schema only. Nothing is ever fetched.

import { attempt, isObject, isString, type Bag } from "../util.js";

const HOLDS_SCHEMAS = /^((prefix|additional|unevaluated)?items|(additional|unevaluated)Properties|propertyNames|contains|(all|any|one)Of|not|if|then|else)$/i;
const HOLDS_NAMED_SCHEMAS = /^((pattern)?properties|\$defs|definitions|dependen(cies|tSchemas))$/i;
/** Stands in for the address of a schema that has none. */
const UNNAMED = "schema://_/_";

/** The core's `Dialect`: 1 for draft-07, 2 for 2020-12, 0 for any other. */
export const dialect = (address: unknown): number => {
  const known = /^https?:\/\/json-schema\.org\/draft(?:(-07)|\/2020-12)\/schema#?$/.exec(address as string);
  if (!known) return 0;
  return known[1] ? 1 : 2;
};

const documents = new WeakMap<object, (schema: Bag) => unknown>();

/** The target of `schema.$ref`, where `schema` lies somewhere in `root`. */
export const resolve = (root: Bag, schema: Bag): unknown => {
  return attempt(() => {
    if (!documents.has(root)) documents.set(root, index(root));
    return documents.get(root)!(schema);
  });
};

const index = (root: Bag): (schema: Bag) => unknown => {
  const named = new Map<string, unknown>([[UNNAMED, root]]);
  const bases = new Map<unknown, string>();
  const draft7 = dialect(root.$schema) === 1;

  const visit = (node: unknown, base: string): void => {
    if (Array.isArray(node)) return node.forEach((entry) => visit(entry, base));
    if (!isObject(node) || bases.has(node)) return;
    if (isString(node.$id) && !(draft7 && node.$ref)) {
      const address = absolute(node.$id, base);
      base = address.split("#")[0]!;
      named.set(address, node);
    }
    for (const anchor of [node.$anchor, node.$dynamicAnchor]) if (anchor) named.set(`${base}#${anchor}`, node);
    bases.set(node, base);
    for (const [key, value] of Object.entries(node)) {
      if (HOLDS_SCHEMAS.test(key)) visit(value, base);
      if (HOLDS_NAMED_SCHEMAS.test(key) && value) visit(Object.values(value), base);
    }
  };
  visit(root, UNNAMED);

  return (schema) => {
    const address = absolute(schema.$ref as string, bases.get(schema)!);
    const [document, pointer] = address.split("#/") as [string, string?];
    let node = named.get(document);
    for (const step of pointer === undefined ? [] : decodeURIComponent(pointer).split("/")) {
      const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
      node = isObject(node) && Object.hasOwn(node, key) ? node[key] : undefined;
    }
    // A pointer may lead under a keyword that the walk does not know, such as `components`.
    visit(node, document);
    return node;
  };
};

const absolute = (reference: string, base: string): string =>
  (reference[0] === "#" ? base + reference : new URL(reference, base).href).replace(/#$/, "");
