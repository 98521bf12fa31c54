// Web storage, which may be missing, full, refused or turned off. Nothing here throws.
//
// Format 1. In localStorage, `toolwatch:1:{app}:{endpoint}:{id}` is a JSON array of queue entries.
// In sessionStorage, `toolwatch:1:{app}` is a JSON array: the session id, then the fingerprints sent.

import { config, hasConsent } from "../config.js";
import { randomHex } from "../ids.js";
import { attempt, parseJson } from "../util.js";

const MAX_FINGERPRINTS = 200;

const sessionKey = () => `toolwatch:1:${config.app}`;
const prefix = () => `${sessionKey()}:${config.endpoint}:`;

const use = <T>(work: () => T): T | undefined => {
  return config.storage !== false && hasConsent() ? attempt(work) : undefined;
};

/** Returns whether it was stored. */
export const store = (id: string, json: string): boolean =>
  !!use(() => (localStorage.setItem(prefix() + id, json), true));

export const read = (id: string): unknown => use(() => parseJson(localStorage.getItem(prefix() + id)));

export const remove = (id: string): void => use(() => localStorage.removeItem(prefix() + id));

const idsInStorage = () => Object.keys(localStorage).flatMap((key) => (key.startsWith(prefix()) ? key.slice(prefix().length) : []));

export const storedIds = (): string[] => use(idsInStorage) ?? [];

let session: string[] | undefined;

const saveSession = () => use(() => sessionStorage.setItem(sessionKey(), JSON.stringify(session)));

export const sessionId = (): string => {
  if (!session) {
    const saved = use(() => parseJson(sessionStorage.getItem(sessionKey())));
    session = Array.isArray(saved) && saved[0] ? saved : [randomHex()];
    saveSession();
  }
  return session[0]!;
};

/** True the first time that this browser session sees the fingerprint. */
export const isNewFingerprint = (fingerprint: string): boolean => {
  sessionId();
  if (session!.includes(fingerprint)) return false;
  if (session!.push(fingerprint) > MAX_FINGERPRINTS) session!.splice(1, 1);
  saveSession();
  return true;
};

/** For a descriptor that was dropped on its way, so that the next registration sends it again. */
export const forgetFingerprint = (fingerprint: unknown): void => {
  session = session?.filter((known) => known !== fingerprint);
  saveSession();
};

/** Needs no consent, since it is how a refusal is carried out. Storage may have been turned off after its use. */
export const erase = (): void => {
  session = undefined;
  attempt(() => idsInStorage().forEach((id) => localStorage.removeItem(prefix() + id)));
  attempt(() => sessionStorage.removeItem(sessionKey()));
};
