// The entry of `@toolwatch/sdk/assistant-ui`.

export { watchTool, watchTools } from "./react.js";
