// A page has one SDK, however many copies of this code it loads. The first `init` leaves it here.
// Copies of different versions meet through this object, so its members may only be added to.

import type { Call, Options, Watch } from "./types.js";

export interface Shared extends Omit<Watch, "setUser">, Partial<Pick<Watch, "setUser">> {
  /** Takes the options of a later `init`. */
  join(options: Options): void;
  callOf(key?: unknown): Call | undefined;
  /** See `attach` in `calls/execute.ts`. */
  attach(key: unknown, aliases: unknown[]): ((inner: [threw: boolean, value: unknown]) => void) | undefined;
}

export const SHARED = Symbol.for("toolwatch");

export const shared = (): Shared | undefined => (globalThis as { [SHARED]?: Shared })[SHARED];
