// Web storage, which may be missing, full, refused or turned off. Nothing here throws.
//
// Format 1. In localStorage, `toolwatch:1:{app}:{endpoint}:{id}` is a JSON array of queue entries.
// Where that is full, the same key is in sessionStorage.
// In sessionStorage, `toolwatch:1:{app}` is a JSON array: the session id, then the fingerprints sent.

import { config, hasConsent } from "../config.js";
import { randomHex } from "../ids.js";
import { attempt, parseJson } from "../util.js";

const MAX_FINGERPRINTS = 200;

export const AREAS = ["localStorage", "sessionStorage"] as const;
export type Area = (typeof AREAS)[number];

const sessionKey = () => `toolwatch:1:${config.app}`;
const appPrefix = () => `${sessionKey()}:`;
const prefix = () => `${appPrefix()}${config.endpoint}:`;

const use = <T>(work: () => T): T | undefined => (config.storage !== false && hasConsent() ? attempt(work) : undefined);

const keysIn = (area: Area, start: string): string[] => Object.keys(globalThis[area]).filter((key) => key.startsWith(start));

/** Returns whether it was stored. */
export const store = (id: string, json: string, area: Area = "localStorage"): boolean =>
  use(() => {
    globalThis[area].setItem(prefix() + id, json);
    return true;
  }) ?? false;

export const read = (id: string): unknown => {
  const textIn = (area: Area) => use(() => globalThis[area].getItem(prefix() + id));
  return parseJson(textIn("localStorage") ?? textIn("sessionStorage"));
};

export const remove = (id: string, areas: readonly Area[] = AREAS): void => {
  for (const area of areas) use(() => globalThis[area].removeItem(prefix() + id));
};

/** An id has no colon, so that an endpoint is not taken for the same host on another port. */
export const storedIds = (): string[] =>
  AREAS.flatMap((area) => use(() => keysIn(area, prefix())) ?? [])
    .map((key) => key.slice(prefix().length))
    .filter((id) => !id.includes(":"));

/** No page will send what the app stored for an endpoint that it has left. */
export const removeStranded = (isStale: (stored: unknown) => boolean): void =>
  use(() => {
    const own = storedIds().map((id) => prefix() + id);
    for (const key of keysIn("localStorage", appPrefix())) {
      if (!own.includes(key) && isStale(parseJson(localStorage.getItem(key)))) localStorage.removeItem(key);
    }
  });

/** The browser session: its id, and the fingerprints of the descriptors that it has sent. */
let session: { id: string; fingerprints: string[] } | undefined;

const saveSession = () => use(() => session && sessionStorage.setItem(sessionKey(), JSON.stringify([session.id, ...session.fingerprints])));

const openSession = () => {
  if (!session) {
    const saved = use(() => parseJson(sessionStorage.getItem(sessionKey())));
    const [id, ...fingerprints] = Array.isArray(saved) ? saved : [];
    session = { id: id || randomHex(), fingerprints };
    saveSession();
  }
  return session;
};

export const sessionId = (): string => openSession().id;

/** True the first time that this browser session sees the fingerprint. */
export const isNewFingerprint = (fingerprint: string): boolean => {
  const { fingerprints } = openSession();
  if (fingerprints.includes(fingerprint)) return false;
  if (fingerprints.push(fingerprint) > MAX_FINGERPRINTS) fingerprints.shift();
  saveSession();
  return true;
};

/** For a descriptor that was dropped on its way, so that the next registration sends it again. */
export const forgetFingerprint = (fingerprint: unknown): void => {
  if (session) session.fingerprints = session.fingerprints.filter((known) => known !== fingerprint);
  saveSession();
};

/** Needs no consent, since it is how a refusal is carried out. Storage may have been turned off after its use. */
export const erase = (): void => {
  session = undefined;
  for (const area of AREAS) attempt(() => keysIn(area, appPrefix()).forEach((key) => globalThis[area].removeItem(key)));
  attempt(() => sessionStorage.removeItem(sessionKey()));
};
