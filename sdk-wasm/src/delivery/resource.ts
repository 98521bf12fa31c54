// What is true of every record of this page: OTLP's resource.

import { config } from "../config.js";
import { VERSION } from "../generated/version.js";
import { attempt } from "../util.js";

/** What Chromium's browsers add to `navigator`. */
interface Branded {
  userAgentData?: { brands: { brand: string }[] };
  brave?: unknown;
}

const deviceClass = (agent: string): string => {
  if (agent.includes("Greatwhite") && agent.includes("; wv)")) return "glasses";
  if (/Mobi|Android|iPad/.test(agent)) return "mobile";
  return /Windows|Macintosh|X11/.test(agent) ? "desktop" : "other";
};

/** They tell apart browsers whose user agent equals Chrome's. Brave does not always list itself. */
const brands = (): string | undefined => {
  const { userAgentData, brave } = navigator as Branded;
  const names = new Set(userAgentData?.brands.map(({ brand }) => brand));
  if (brave) names.add("Brave");
  return [...names].join(", ") || undefined;
};

let json: string | undefined;

export const resourceJson = (): string =>
  (json ??= JSON.stringify({
    "service.name": config.app,
    "service.version": config.release,
    "deployment.environment.name": config.environment,
    "telemetry.sdk.name": "toolwatch",
    "telemetry.sdk.version": VERSION,
    "toolwatch.device": deviceClass(navigator.userAgent),
    "browser.language": navigator.language,
    "browser.brands": attempt(brands),
  }));
