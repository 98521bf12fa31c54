// The entry of `sdk.js`, the script tag.

import { callOf, init as initWith, watch } from "./api.js";
import { warn } from "./config.js";
import type { Instantiate } from "./core/bridge.js";
import { CORE_HASH } from "./generated/version.js";
import { withoutUnset } from "./options.js";
import { shared } from "./shared.js";
import type { Options } from "./types.js";
import { attempt } from "./util.js";

/** The options that the tag can hold: `deadlineMs` is `data-deadline-ms`. */
const ATTRIBUTES = [
  "endpoint", "app", "key", "release", "environment", "user", "deadlineMs", "sampleRate", "formats",
  "consent", "errorMessages", "storage", "wasm", "debug",
];

const tag = globalThis.document?.currentScript as HTMLScriptElement | null | undefined;
const data = tag?.dataset ?? {};

/** What `sdk-fallback.js` leaves behind. */
interface Fallback {
  core?: Instantiate;
  coreHash?: string;
}

/** Trusted Types allow this way, but another origin must allow it with CORS. */
const loadAsModule = async (address: string): Promise<Fallback> => {
  await import(address);
  return shared() as Fallback;
};

const loadAsScript = (address: string): Promise<Fallback> =>
  new Promise((done) => {
    const script = document.createElement("script");
    script.src = address;
    script.nonce = tag!.nonce;
    script.onload = script.onerror = () => {
      script.remove();
      done(script as Fallback);
    };
    document.documentElement.append(script);
  });

const loadFallback = async (): Promise<Instantiate> => {
  const address = new URL(data.fallback ?? tag!.src.replace(/\.js(?=$|[?#])/, "-fallback.js"), document.baseURI).href;
  if (address === tag!.src) throw new Error("the fallback's address is unknown");
  const { core, coreHash } = await loadAsModule(address).catch(() => loadAsScript(address));
  if (coreHash === CORE_HASH) return core!;
  // The core of another build would run, and give wrong verdicts.
  if (core) warn(`${address} is from another build than this script`);
  throw new Error("no core");
};

/** The tag's attributes are the defaults. */
const init = (options?: Partial<Options>) => {
  const defaults = Object.fromEntries(ATTRIBUTES.map((name) => [name, data[name]]));
  if (tag?.src && !shared()) defaults.endpoint ||= new URL(tag.src).origin;
  return initWith({ ...defaults, ...attempt(withoutUnset, options ?? {}) }, loadFallback);
};

Object.assign(globalThis, { Toolwatch: { ...watch, init, callOf } });
if (data.app) init();
