// What a call needs to know of its tool.

import { toolOptions } from "../config.js";
import type { Attributes, ToolOptions } from "../types.js";
import { matchRoute } from "./routes.js";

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
  _spanName?: string;
}

export const optionsOf = (tool: Tool): ToolOptions =>
  tool.options ? { ...tool.options, ...toolOptions.get(tool.name) } : (toolOptions.get(tool.name) ?? {});

export const isGone = (tool: Tool): boolean | undefined => tool.withdrawn || tool.signal?.aborted;

/** Why a call made now is outside the scope that the app declared, if it is. Records the route that matched. */
export const outOfScope = (options: ToolOptions, attributes: Attributes): string | false | undefined =>
  options.routes && !(attributes["url.template"] = matchRoute(options.routes))
    ? "called outside its routes"
    : options.isCurrent && !options.isCurrent() && "called while it was not current";
