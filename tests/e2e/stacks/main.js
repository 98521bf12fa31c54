const { quote } = await import("./tools.js");
await document.modelContext.registerTool(quote);
export {};
