// The page's two clocks, and how far the wall clock has been set back since the page loaded.
//
// The collector corrects a batch by comparing its send time with the time of arrival. That only
// works if the send time and the spans were read off the same clock, so each record remembers
// `rewound()` at its start, and its batch's send time has every later jump added back.

/** Smaller differences are drift, or timers made coarse for privacy. */
const JUMP_MS = 1000;

export const uptime = (): number => performance.now();

let offset = -Infinity;
let total = 0;

export const rewound = (wall = Date.now(), monotonic = uptime()): number => {
  const next = wall - monotonic;
  if (offset - next > JUMP_MS) total += Math.round(offset - next);
  offset = next;
  return total;
};
