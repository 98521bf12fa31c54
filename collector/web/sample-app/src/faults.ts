// The ways in which the sample's tools can be made to fail.

export const faults = {
  none: { label: "None", hint: "The call is recorded as ok." },
  throw: { label: "Throw an error", hint: "Recorded as thrown, with the stack." },
  error: { label: "Return an error", hint: "Recorded as returned_error." },
  handled: { label: "Return a next action", hint: "Recorded as handled: the agent is told what to do." },
  input: { label: "Send bad input", hint: "The button breaks the schema. Recorded as invalid_input." },
  slow: { label: "Take 12 seconds", hint: "Recorded as deadline_missed at 10 s, then as a late result." },
  stale: { label: "Run on a closed screen", hint: "Recorded as stale." },
  cancel: { label: "Cancel halfway", hint: "The button gives up after half a second. Recorded as cancelled." },
};

export type Fault = keyof typeof faults;

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** The tool, failing in whichever way is chosen when a call begins. */
export function withFault(tool: Tool, chosen: () => Fault): Tool {
  return {
    ...tool,
    async execute(input, client) {
      switch (chosen()) {
        case "throw":
          throw new TypeError("The places service sent no list");
        case "error":
          return { error: "The places service is unavailable" };
        case "handled":
          return { error: "signed_out", message: "Nobody is signed in.", next_action: "Ask the wearer to sign in." };
        case "stale":
          Toolwatch.callOf().stale("its screen was closed");
          break;
        case "slow":
          await sleep(12_000);
          break;
        case "cancel":
          await sleep(3_000);
          client?.signal?.throwIfAborted();
          break;
      }
      return tool.execute(input, client);
    },
  };
}
