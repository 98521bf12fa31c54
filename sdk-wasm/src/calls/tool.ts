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
}

export const optionsOf = (tool: Tool): ToolOptions => ({ ...tool.options, ...toolOptions.get(tool.name) });

export const isGone = (tool: Tool): boolean | undefined => tool.withdrawn || tool.signal?.aborted;
