// Calls that `@mcp-b/global` refuses for their input, so that `execute` never runs.

import { begin } from "../calls/call.js";
import { errorText } from "../calls/errors.js";
import { end } from "../calls/running.js";
import { hasConsent } from "../config.js";
import { Fact } from "../core/facts.js";
import { attempt, intercept, isObject, isString, parseJson, type Bag } from "../util.js";
import { live } from "./registry.js";

/** How the testing interface's refusals begin. It reports a tool's own failure in other words. */
const BAD_INPUT = /^(Input validation error|Failed to parse input arguments)/;

const report = (name: unknown, input: unknown): void => {
  const tool = live.get(name as string);
  if (!tool || !hasConsent()) return;
  const call = begin(tool, input);
  // The library's own message quotes the input.
  call.why ??= errorText("refused by the library before the tool ran");
  end(call, Fact.Invalid);
};

/** Gives the caller a promise that settles as `result` does, so that a rejection it ignores is still unhandled. */
const onRejection = (result: unknown, note: (error: unknown) => void): unknown => {
  if (!(result instanceof Promise)) return result;
  return result.catch((error) => {
    attempt(note, error);
    throw error;
  });
};

export const watchRefusals = (context: Bag): void => {
  intercept((navigator as unknown as Bag).modelContextTesting as Bag, "executeTool", (method, self, args) =>
    onRejection(Reflect.apply(method, self, args), (error) => {
      const [name, json] = args;
      if (isObject(error) && isString(error.message) && BAD_INPUT.test(error.message)) report(name, parseJson(json) ?? json);
    }),
  );
  // Calls over its MCP transport. Version 2 is an MCP server, and version 5 holds one.
  intercept((context.mcpServer ?? context) as Bag, "validateToolInput", (method, self, args) =>
    onRejection(Reflect.apply(method, self, args), () => report(args[2], args[1])),
  );
};
