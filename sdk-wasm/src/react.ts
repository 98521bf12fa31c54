// The entry of `@toolwatch/sdk/react`.
//
// `use-webmcp-tool`, `usewebmcp` and assistant-ui catch what a tool throws and keep only the message.
// This wraps the tool inside that catch, and hands what it sees to the call that the SDK is already recording.

import { shared } from "./shared.js";

interface StandardSchema {
  "~standard": { validate(value: unknown): unknown };
}

interface LibraryTool {
  execute?(args: unknown, context?: { abortSignal?: AbortSignal }): unknown;
  parameters?: Partial<StandardSchema>;
}

/** After assistant-ui's asynchronous validation, only the parsed arguments lead back to the call. */
function linked(schema: StandardSchema): StandardSchema {
  const standard = schema["~standard"];
  const validate = (input: unknown) => {
    const result = standard.validate(input);
    if (!(result instanceof Promise)) return result;
    return result.then((settled) => {
      shared()?.attach(input, [settled?.value]);
      return settled;
    });
  };
  return Object.create(schema, { "~standard": { value: Object.create(standard, { validate: { value: validate } }) } });
}

/**
 * A copy of a library's tool whose real error, stack and result reach Toolwatch. It adds no span,
 * and changes nothing when the app or its chat runs the tool itself.
 */
export function watchTool<T extends object>(tool: T): T {
  const { execute, parameters } = tool as LibraryTool;
  if (!execute) return tool;
  return {
    ...tool,
    ...(parameters?.["~standard"] && { parameters: linked(parameters as StandardSchema) }),
    execute(this: unknown, ...args: Parameters<typeof execute>) {
      const aliases = [args[0], args[1]?.abortSignal];
      const tell = shared()?.attach(args[0], aliases) ?? shared()?.attach(undefined, aliases);
      try {
        const result = execute.apply(this, args);
        if (tell && result instanceof Promise) result.then((value) => tell([false, value]), (error) => tell([true, error]));
        else tell?.([false, result]);
        return result;
      } catch (error) {
        tell?.([true, error]);
        throw error;
      }
    },
  };
}

/** `watchTool` for each tool of a toolkit. */
export function watchTools<T extends Record<string, object>>(tools: T): T {
  return Object.fromEntries(Object.entries(tools).map(([name, tool]) => [name, watchTool(tool)])) as T;
}
