// What a call needs to know of its tool.

import { toolOptions } from "../config.js";
import type { ToolOptions } from "../types.js";

export interface Tool {
  name: string;
  /** The path at registration. */
  path: string;
  schema?: unknown;
  readOnly?: boolean;
  declarative?: boolean;
  signal?: AbortSignal;
  withdrawn?: boolean;
  options?: ToolOptions;
  /** Kept, so that the text is not joined again for each call. */
  spanName?: string;
}

export const optionsOf = (tool: Tool): ToolOptions =>
  tool.options ? { ...tool.options, ...toolOptions.get(tool.name) } : (toolOptions.get(tool.name) ?? {});

export const isGone = (tool: Tool): boolean | undefined => tool.withdrawn || tool.signal?.aborted;
