/** An object from the page, of which nothing is known. */
export type Bag = Record<PropertyKey, unknown>;

export const isObject = (value: unknown): value is Bag => typeof value === "object" && value !== null;
export const isString = (value: unknown): value is string => typeof value === "string";
export const isFunction = (value: unknown): value is (...args: unknown[]) => unknown => typeof value === "function";

/** Runs `work`, and gives `undefined` if it throws. Every way from the page into the SDK goes through it. */
export const attempt = <T, A extends unknown[]>(work: (...args: A) => T, ...args: A): T | undefined => {
  try {
    return work(...args);
  } catch {
    return undefined;
  }
};

export const isThenable = (value: unknown): boolean => isFunction(attempt(() => (value as Bag | undefined)?.then));

/**
 * Runs `work` outside the app's zone, where the page has zone.js. Angular waits for each timer and
 * request that starts in its zone, and checks the whole page after each listener added there.
 */
export const outsideZone = <T>(work: () => T): T => {
  const root = (globalThis as { Zone?: { root?: { run(work: () => T): T } } }).Zone?.root;
  return isFunction(root?.run) ? root.run(work) : work();
};

export const parseJson = (text: unknown): unknown => attempt(JSON.parse, text as string);

/** Cuts text to `length` UTF-16 units, and never between the halves of a surrogate pair. */
export const clip = (text: string, length: number): string =>
  text.length > length ? text.slice(0, length).replace(/[\ud800-\udbff]$/, "") : text;

export const byteLength = (text: string): number => new TextEncoder().encode(text).length;

/** Listens in the capture phase, so that the page cannot stop the event first. */
export const listen = <E extends Event>(target: unknown, type: string, listener: (event: E) => unknown): void => {
  const guarded = (event: Event) => void attempt(listener, event as E);
  attempt(outsideZone, () => (target as EventTarget).addEventListener(type, guarded, true));
};

const intercepted = new WeakSet<object>();

/**
 * Routes calls of `object[key]` through `around`, wherever in the prototype chain the method
 * lives. A proxy keeps the method's name, length and properties. Returns whether it worked.
 */
export const intercept = (
  object: object | null,
  key: string,
  around: (original: (...args: unknown[]) => unknown, self: unknown, args: unknown[]) => unknown,
): boolean => {
  const method = (object as Bag | null)?.[key];
  if (!isFunction(method)) return false;
  if (intercepted.has(method)) return true;
  const value = new Proxy(method, { apply: around });
  intercepted.add(value);
  let owner = object as object;
  while (owner && !Object.hasOwn(owner, key)) owner = Object.getPrototypeOf(owner);
  const define = (target: object, flags?: PropertyDescriptor) => attempt(() => Reflect.defineProperty(target, key, { value, ...flags }));
  return !!(define(owner) || define(object as object, { writable: true, configurable: true }));
};
