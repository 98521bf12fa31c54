// The parts of WebMCP, and of the global that /sdk.js defines, that the sample app uses.

type ToolInput = Record<string, unknown>;

interface Tool {
  name: string;
  description: string;
  inputSchema: object;
  annotations?: { readOnlyHint: boolean };
  execute(input: ToolInput, client?: { signal?: AbortSignal }): Promise<unknown>;
}

interface ModelContext {
  registerTool(tool: Tool): unknown;
  getTools?(): Promise<{ name: string }[]>;
  executeTool?(tool: { name: string }, input: ToolInput, options: { signal: AbortSignal }): Promise<string>;
}

interface Document {
  readonly modelContext?: ModelContext;
}

interface Watch {
  wrap(tool: Tool): Tool;
  flush(): Promise<unknown>;
}

declare const Toolwatch: {
  init(options: {
    endpoint: string;
    app: string;
    release: string;
    environment: string;
    tools: Record<string, { routes: string[] }>;
  }): Watch;
  callOf(input?: ToolInput): { traceparent?: string; stale(why: string): void };
};
