import { stringify } from "yaml";
import { file, runWithBrowser } from "../check/support.mjs";

/** Runs `toolwatch eval` on a list of cases, or on a file, against a stand-in provider. */
export async function evaluate(provider, cases, args, { json = true, env } = {}) {
  const path = Array.isArray(cases) ? file("cases.yaml", stringify({ cases })) : cases;
  const defaults = [...(args.includes("--model") ? [] : ["--model", "openai:small"]), ...(args.includes("--trials") ? [] : ["--trials", "1"])];
  const result = await runWithBrowser(["eval", path, ...args, ...defaults, "--timeout", "2m", ...(json ? ["--json"] : [])], { more: { ...provider.env, ...env } });
  if (!json || !result.stdout) return result;
  const report = JSON.parse(result.stdout);
  const verdict = ({ trials, failures }) => (trials ? (failures[0]?.stage ?? "pass") : "not run");
  return { ...result, report, verdicts: report.results.map(verdict), evidence: result.stderr + result.stdout };
}

export const toolsFile = (tools) => file("tools.json", JSON.stringify({ tools }));
