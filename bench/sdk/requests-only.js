// The least that an SDK can cost if it calls `fetch` from the main thread: this records nothing,
// and posts as many bytes as Toolwatch would.

globalThis.startRequestsOnly = () => {
  const SPAN_BYTES = 344;
  const spans = new TextEncoder().encode("execute_tool save_place".padEnd(SPAN_BYTES).repeat(500));
  let calls = 0;
  return {
    wrap: (tool) => ({ execute: (input) => (calls++, tool.execute(input)) }),
    async flush() {
      const body = spans.subarray(0, calls * SPAN_BYTES);
      calls = 0;
      await (await fetch("/v1/traces", { method: "POST", body })).arrayBuffer();
    },
  };
};
