// Gets the core on first use: the inlined wasm at once, or else its JavaScript translation later.

import { config, warn } from "../config.js";
import { attempt, outsideZone } from "../util.js";
import { connect, type Core, type Instantiate } from "./bridge.js";
import { instantiateWasm } from "./wasm.js";

export type LoadFallback = () => Promise<Instantiate>;

const MAX_WAITING = 1000;

let core: Core | undefined;
let wasmTried = false;
let loadFallback: LoadFallback;
let loading: Promise<void> | undefined;
const waiting: ((core: Core) => void)[] = [];

export const setFallback = (load: LoadFallback): void => {
  loadFallback = load;
};

export const getCore = (): Core | undefined => {
  if (!wasmTried) {
    wasmTried = true;
    if (config.wasm !== false) core = attempt(() => connect(instantiateWasm));
  }
  if (!core) loading ??= outsideZone(useFallback);
  return core;
};

const useFallback = async (): Promise<void> => {
  try {
    core = connect(await loadFallback());
    for (const job of waiting.splice(0)) attempt(() => job(core!));
  } catch {
    warn("nothing is sent yet: wasm is off or refused by the page's CSP, and sdk-fallback.js did not load");
  }
};

/** The core once the current try at loading it has ended. Only after that is another try made. */
export const awaitCore = async (): Promise<Core | undefined> => {
  if (!getCore()) await loading;
  loading = undefined;
  return core;
};

/** Runs `job` now, or in its turn once the fallback is here. Returns false if too many are waiting. */
export const withCore = (job: (core: Core) => void): boolean => {
  if (getCore()) job(core!);
  else if (waiting.length < MAX_WAITING) waiting.push(job);
  else return false;
  return true;
};

export const waitingJobs = (): number => waiting.length;
export const forgetWaitingJobs = (): number => waiting.splice(0).length;
