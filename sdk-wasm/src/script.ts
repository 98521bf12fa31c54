// The entry of `sdk.js`, the script tag.

import { callOf, init as initWith, watch } from "./api.js";
import type { Instantiate } from "./core/bridge.js";
import type { Options } from "./types.js";

const tag = globalThis.document?.currentScript as HTMLScriptElement | null | undefined;
const data = tag?.dataset ?? {};

/** `sdk-fallback.js` leaves the core on its own script element. */
const loadFallback = () =>
  new Promise<Instantiate>((resolve, reject) => {
    const script: HTMLScriptElement & { core?: Instantiate } = document.createElement("script");
    const source = data.fallback ?? tag!.src.replace(/\.js(?=$|[?#])/, "-fallback.js");
    if (source === tag!.src) return reject();
    script.src = source;
    script.nonce = tag!.nonce;
    script.onload = script.onerror = () => {
      script.remove();
      if (script.core) resolve(script.core);
      else reject();
    };
    document.documentElement.append(script);
  });

const flag = (value?: string) => (value === undefined ? value : value !== "false");
const number = (value?: string) => (value ? +value : undefined);

/** The tag's attributes are the defaults. */
const init = (options?: Partial<Options>) =>
  initWith(
    {
      endpoint: data.endpoint || (tag?.src && new URL(tag.src).origin),
      app: data.app,
      key: data.key,
      release: data.release,
      environment: data.environment,
      deadlineMs: number(data.deadlineMs),
      sampleRate: number(data.sampleRate),
      consent: flag(data.consent),
      errorMessages: flag(data.errorMessages),
      storage: flag(data.storage),
      wasm: flag(data.wasm),
      debug: flag(data.debug),
      ...options,
    } as Options,
    loadFallback,
  );

Object.assign(globalThis, { Toolwatch: { ...watch, init, callOf } });
if (data.app) init();
