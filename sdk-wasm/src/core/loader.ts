// Gets the core on first use: the inlined wasm at once, or else its JavaScript translation later.

import { config, debug } from "../config.js";
import { attempt } from "../util.js";
import { connect, type Core, type Instantiate } from "./bridge.js";
import { instantiateWasm } from "./wasm.js";

export type LoadFallback = () => Promise<Instantiate>;

const MAX_WAITING = 1000;
const RETRY_AFTER_MS = 5000;

let core: Core | undefined;
let wasmTried = false;
let loadFallback: LoadFallback;
let loading: Promise<void> | undefined;
const waiting: ((core: Core) => void)[] = [];

export function setFallback(load: LoadFallback): void {
  loadFallback = load;
}

export function getCore(): Core | undefined {
  if (!wasmTried) {
    wasmTried = true;
    if (config.wasm !== false) core = attempt(() => connect(instantiateWasm));
  }
  if (!core) {
    loading ??= loadFallback().then(
      (instantiate) => {
        debug("wasm is off here, so the core runs as JavaScript");
        core = connect(instantiate);
        for (const job of waiting.splice(0)) attempt(() => job(core!));
      },
    ).catch(() => {
      console.warn("[toolwatch] wasm is off here and the fallback file did not load, so nothing can be sent");
      setTimeout(() => (loading = undefined), RETRY_AFTER_MS);
    });
  }
  return core;
}

/** The core once the current try at loading it has ended. */
export const awaitCore = async (): Promise<Core | undefined> => getCore() ?? (await loading, core);

/** Runs `job` now, or in its turn once the fallback is here. Returns false if too many are waiting. */
export function withCore(job: (core: Core) => void): boolean {
  if (getCore()) job(core!);
  else if (waiting.length < MAX_WAITING) waiting.push(job);
  else return false;
  return true;
}

export const waitingJobs = (): number => waiting.length;
export const forgetWaitingJobs = (): number => waiting.splice(0).length;
