// The entry of `sdk.js`, the script tag.

import { callOf, init as initWith, watch } from "./api.js";
import { warn } from "./config.js";
import type { Instantiate } from "./core/bridge.js";
import { CORE_HASH } from "./generated/version.js";
import { withoutUnset } from "./options.js";
import { shared } from "./shared.js";
import type { Options } from "./types.js";
import { attempt, type Bag } from "./util.js";

/** The options that the tag can hold: `deadlineMs` is `data-deadline-ms`. */
const ATTRIBUTES = [
  "endpoint", "app", "key", "release", "environment", "user", "deadlineMs", "sampleRate", "formats",
  "consent", "errorMessages", "storage", "wasm", "debug",
];
/** What frameworks and consent managers put on any script's tag. */
const NOT_FOR_US = /^(nscript|hid|turbo|cfasync|cookie|consent.|category|usercentrics|testid)/;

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
  // `toolwatch check` runs both files itself, since the page's CSP may allow no request for one.
  const present = shared() as Fallback;
  if (present.coreHash === CORE_HASH) return present.core!;
  const address = new URL(data.fallback ?? tag!.src.replace(/\.js(?=$|[?#])/, "-fallback.js"), document.baseURI).href;
  if (address === tag!.src) throw new Error("the fallback's address is unknown");
  const { core, coreHash } = await loadAsModule(address).catch(() => loadAsScript(address));
  if (coreHash === CORE_HASH) return core!;
  // The core of another build would run, and give wrong verdicts.
  if (core) warn(`${address} is from another build than this script`);
  throw new Error("no core");
};

/** HTML has no capitals, so `data-errorMessages` arrives as `errormessages`. */
const spelling = (name: string): string => name.replace(/[-_]/g, "").toLowerCase();

const tagOptions = (): Bag => {
  const options: Bag = {};
  for (const [key, value] of Object.entries(data)) {
    const name = ATTRIBUTES.find((name) => spelling(name) === spelling(key));
    if (name) options[name] = value;
    else if (key !== "fallback" && !NOT_FOR_US.test(key)) warn(`unknown option "data-${key.replace(/[A-Z]/g, "-$&").toLowerCase()}" is ignored`);
  }
  return options;
};

const defaults = tagOptions();

/** The tag's attributes are the defaults. */
const init = (options?: Partial<Options>) => {
  const endpoint = defaults.endpoint || (tag?.src && !shared() ? new URL(tag.src).origin : undefined);
  return initWith({ ...defaults, endpoint, ...attempt(withoutUnset, options ?? {}) }, loadFallback);
};

Object.assign(globalThis, { Toolwatch: { ...watch, init, callOf } });
if (data.app) init();
