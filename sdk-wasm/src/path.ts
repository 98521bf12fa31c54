// Where in the app the page is. For an app that routes by the hash, that is the hash's path.

const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/gi;
const LONG_RUN = /[\w-]{20,}/g;
/** A word of a slug or of a camel-case name, a number, or something short such as `mp3` or `4k`. */
const WORD = /^([a-z]*([A-Z][a-z]{2,})*\d*|[A-Z]+|[a-z\d]{1,5})$/;
const EMAIL = /[^/]+(@|%40)[^/]+\.[^/]+/g;
const WEB_TOKEN = /eyJ[\w-]+\.[\w.-]+/g;

const looksRandom = (run: string): boolean => run.split(/[-_]/).some((part) => (part.length >= 20 && /\D\d|^[A-Z]+$|^[a-f]+$/.test(part)) || !WORD.test(part));

/** No server ever sees a hash, so apps put secrets there. They are masked before they leave the page. */
const masked = (path: string): string =>
  path
    .replace(WEB_TOKEN, ":id")
    .replace(EMAIL, ":id")
    .replace(UUID, ":id")
    .replace(LONG_RUN, (run) => (looksRandom(run) ? ":id" : run));

/** `/orders/7` for `#/orders/7?tab=2` or `#!/orders/7`. It is not masked. */
export const hashPath = (): string | undefined => /^#!?(\/[^?&=#]*)/.exec(location.hash)?.[1];

/** The path to record. */
export const pagePath = (): string => {
  const route = hashPath();
  return route ? masked(route) : location.pathname;
};
