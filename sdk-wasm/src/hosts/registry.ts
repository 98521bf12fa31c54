// The page's tools: their descriptors, and the records of their coming and going.

import { describeError } from "../calls/errors.js";
import { optionsOf, type Tool } from "../calls/tool.js";
import { hasConsent } from "../config.js";
import { report } from "../delivery/record.js";
import { isNewFingerprint } from "../delivery/storage.js";
import { hex } from "../ids.js";
import { pagePath } from "../path.js";
import type { Attributes } from "../types.js";
import { attempt, byteLength, clip, isObject, isString, outsideZone, parseJson, type Bag } from "../util.js";

const DESCRIPTOR_BYTES = 65_536;

export interface Registration extends Tool {
  descriptor?: string;
  /** Known only from the host's list: a form, or a tool that the patch missed. */
  listed?: boolean;
  /** Registered with a library's context, on a page where the browser has its own. */
  viaLibrary?: boolean;
  /** The browser was found not to list it. */
  unlisted?: boolean;
  state?: "ok" | "failed" | "unmonitored";
}

/** The tools that the host has now, as far as the page can tell. */
export const live = new Map<string, Registration>();

/** Registrations that the host has not answered yet. */
export const unanswered = new Set<Registration>();

export const isAwaited = (name: string): boolean => [...unanswered].some((tool) => tool.name === name);

/** A schema library's object is no JSON Schema, whatever it looks like as JSON. */
const isForeign = (schema: unknown): boolean => isObject(schema) && "~standard" in schema && isObject(schema.def ?? schema._def ?? schema.entries);

/** Some hosts list a schema as JSON text. Chrome 160 lists an absent member as `null`. */
const schemaOf = (member: unknown): unknown => (isString(member) ? parseJson(member) : member) ?? undefined;

/** Reads a tool once, as a host does: later changes to the object don't count. */
export const describe = (source: Bag): Registration => {
  const name = clip(String(source.name), 256);
  const tool: Registration = { name, path: pagePath() };
  attempt(() => {
    const { annotations } = source;
    const inputSchema = schemaOf(source.inputSchema);
    const outputSchema = schemaOf(source.outputSchema);
    tool.readOnly = !!(annotations as Bag | undefined)?.readOnlyHint;
    // The order of the members is part of the fingerprint.
    tool.descriptor = JSON.stringify({
      name,
      description: source.description ?? undefined,
      inputSchema,
      annotations: annotations ?? undefined,
      title: source.title || undefined,
      outputSchema: isForeign(outputSchema) ? undefined : outputSchema,
      debugging: source.debugging ?? undefined,
    });
    if (!isForeign(inputSchema)) tool.schema = (parseJson(tool.descriptor) as Bag).inputSchema;
  });
  return tool;
};

/** Two 32-bit multiplicative hashes. It tells versions of one tool apart, and guards nothing. */
const fingerprint = (text: string): string => {
  let low = 0x811c9dc5;
  let high = text.length;
  for (let index = 0; index < text.length; index++) {
    low = Math.imul(low ^ text.charCodeAt(index), 0x1000193);
    high = Math.imul(high ^ (low >>> 13), 0x9e3779b1);
  }
  return hex([high, low]);
};

const announce = (tool: Registration, extra?: Attributes): void => {
  if (!hasConsent()) return;
  const { name, descriptor = "" } = tool;
  const { routes, isCurrent } = optionsOf(tool);
  const print = fingerprint(descriptor || name);
  const sendable = descriptor && isNewFingerprint(print) && byteLength(descriptor) <= DESCRIPTOR_BYTES;
  report("toolwatch.register", {
    "gen_ai.tool.name": name,
    "toolwatch.registration": tool.state,
    "toolwatch.descriptor.fingerprint": print,
    "toolwatch.descriptor": sendable ? descriptor : undefined,
    "toolwatch.scoped": routes || isCurrent ? true : undefined,
    "toolwatch.declarative": tool.declarative,
    ...extra,
  });
};

export const registered = (tool: Registration, state: "ok" | "unmonitored" = "ok"): void => {
  tool.state = state;
  live.set(tool.name, tool);
  announce(tool);
  if (tool.signal?.aborted) withdraw(tool);
  else outsideZone(() => tool.signal?.addEventListener("abort", () => attempt(withdraw, tool), { once: true }));
};

const announceUnlisted = (tool: Registration): void => announce(tool, { "toolwatch.registration": "unlisted" });

export const unlisted = (tool: Registration): void => {
  if (tool.unlisted || tool.withdrawn) return;
  tool.unlisted = true;
  announceUnlisted(tool);
};

export const announceAgain = (tool: Registration): void => {
  announce(tool);
  if (tool.unlisted) announceUnlisted(tool);
};

export const refused = (tool: Registration, error: unknown): void => {
  tool.state = "failed";
  announce(tool, describeError(error));
};

export const withdraw = (tool: Registration | undefined): void => {
  if (!tool || tool.withdrawn) return;
  tool.withdrawn = true;
  if (live.get(tool.name) === tool) live.delete(tool.name);
  report("toolwatch.unregister", { "gen_ai.tool.name": tool.name });
};
