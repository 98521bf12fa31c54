// Realistic exports as ready-made HTTP requests, with holes for what must be unique.
import { randomBytes } from "node:crypto";

const TOOLS = ["search_places", "save_place", "get_directions", "list_saved", "read_reviews", "share_place", "book_table", "set_reminder"];
const PATHS = ["/", "/search", "/saved", "/places/1042", "/places/77", "/places/90210/reviews"];
const CALLS_PER_SESSION = 5;
const pick = (list) => list[Math.floor(Math.random() * list.length)];

// Each hole is found by its filler, which nothing else in a request holds.
const FILL = { trace: "T", span: "S", start: "B", end: "E", session: "N" };
const hole = (name, length) => FILL[name].repeat(length - 1) + "~";

function attributes(tool) {
  const path = pick(PATHS);
  const all = {
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": tool,
    "toolwatch.outcome": "ok",
    "toolwatch.validation": "passed",
    "session.id": hole("session", 16),
    "url.path": path,
    "toolwatch.registered_path": path,
    "toolwatch.result.size": Math.floor(40 + Math.random() ** 3 * 4000),
  };
  const roll = Math.random();
  if (roll < 0.02) {
    const message = `Cannot read properties of undefined (reading 'id') for place ${Math.floor(roll * 1e6)}`;
    const stack = `TypeError: ${message}\n    at ${tool} (https://shop.example/assets/index-8c1f2a.js:1:48213)\n    at async r (https://shop.example/assets/index-8c1f2a.js:1:1190)`;
    Object.assign(all, { "toolwatch.outcome": "thrown", "error.type": "TypeError", "exception.type": "TypeError", "exception.message": message, "exception.stacktrace": stack });
  } else if (roll < 0.04) {
    Object.assign(all, { "toolwatch.outcome": "invalid_input", "error.type": "invalid_input", "toolwatch.validation": "failed", "toolwatch.validation.pointer": "/radius", "toolwatch.validation.keyword": "maximum" });
  }
  return all;
}

const resource = () => ({
  "service.name": "shop",
  "service.version": pick(["1.4.1", "1.4.2", "1.4.2"]),
  "deployment.environment.name": "production",
  "telemetry.sdk.name": "toolwatch",
  "telemetry.sdk.version": "0.1.0",
  "toolwatch.device": pick(["glasses", "glasses", "desktop"]),
});

function json(calls) {
  const list = (all) => Object.entries(all).map(([key, value]) => ({ key, value: typeof value === "number" ? { intValue: `${value}` } : { stringValue: value } }));
  const spans = calls.map((all) => ({
    traceId: hole("trace", 32),
    spanId: hole("span", 16),
    name: `execute_tool ${all["gen_ai.tool.name"]}`,
    kind: 1,
    startTimeUnixNano: hole("start", 19),
    endTimeUnixNano: hole("end", 19),
    attributes: list(all),
    status: all["error.type"] ? { code: 2 } : {},
  }));
  return Buffer.from(JSON.stringify({ resourceSpans: [{ resource: { attributes: list(resource()) }, scopeSpans: [{ scope: { name: "toolwatch" }, spans }] }] }));
}

function protobuf(calls) {
  const varint = (n) => (n < 128 ? [n] : [(n & 127) | 128, ...varint(n >> 7)]);
  const field = (number, ...parts) => {
    const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
    return Buffer.concat([Buffer.from([(number << 3) | 2, ...varint(body.length)]), body]);
  };
  const list = (number, all) => Object.entries(all).map(([key, value]) => field(number, field(1, key), field(2, typeof value === "number" ? [24, ...varint(value)] : field(1, value))));
  const spans = calls.map((all) =>
    field(2, field(1, hole("trace", 16)), field(2, hole("span", 8)), field(5, `execute_tool ${all["gen_ai.tool.name"]}`), [48, 1], [57], hole("start", 8), [65], hole("end", 8), ...list(9, all), field(15, all["error.type"] ? [24, 2] : [])),
  );
  return field(1, field(1, ...list(1, resource())), field(2, field(1, field(1, "toolwatch")), ...spans));
}

function template(encoding, size) {
  const calls = Array.from({ length: size }, () => attributes(pick(TOOLS)));
  const body = encoding === "json" ? json(calls) : protobuf(calls);
  const type = encoding === "json" ? "application/json" : "application/x-protobuf";
  const head = `POST /v1/traces HTTP/1.1\r\nhost: localhost\r\norigin: https://shop.example\r\nx-toolwatch-key: pk_bench\r\ncontent-type: ${type}\r\ncontent-length: ${body.length}\r\n\r\n`;
  const bytes = Buffer.concat([Buffer.from(head), body]);
  const lengths = encoding === "json" ? [32, 16, 19, 19, 16] : [16, 8, 8, 8, 16];
  let at = 0;
  const holes = calls.map(() => Object.keys(FILL).map((name, i) => (at = bytes.indexOf(hole(name, lengths[i]), at))));
  return { bytes, holes };
}

/** Gives a function that makes the next request: new ids, sessions and times every time. */
export function requests(encoding, size) {
  const templates = Array.from({ length: Math.ceil(20_000 / size) }, () => template(encoding, size));
  const pools = { raw: { bytes: Buffer.alloc(0), at: 0 }, hex: { bytes: Buffer.alloc(0), at: 0 } };
  const random = (kind, out, at, length) => {
    const pool = pools[kind];
    if (pool.at + length > pool.bytes.length) {
      const fresh = randomBytes(1 << 16);
      Object.assign(pool, { bytes: kind === "hex" ? Buffer.from(fresh.toString("hex")) : fresh, at: 0 });
    }
    for (let i = 0; i < length; i++) out[at + i] = pool.bytes[pool.at++];
  };
  const [kind, width] = encoding === "json" ? ["hex", 2] : ["raw", 1];
  // Browsers give times in steps of 100 microseconds.
  const time = encoding === "json" ? (out, at, steps) => out.latin1Write(`${steps}00000`, at) : (out, at, steps) => out.writeBigUInt64LE(BigInt(steps) * 100_000n, at);

  return () => {
    const { bytes, holes } = pick(templates);
    const out = Buffer.from(bytes);
    const now = Date.now() * 10;
    holes.forEach(([trace, span, start, end, session], i) => {
      random(kind, out, trace, 16 * width);
      random(kind, out, span, 8 * width);
      const ended = now - Math.floor(Math.random() * 10_000);
      time(out, start, ended - Math.floor(Math.exp(4 + Math.random() * 6)));
      time(out, end, ended);
      if (i % CALLS_PER_SESSION === 0) random("hex", out, session, 16);
      else out.copyWithin(session, holes[i - 1][4], holes[i - 1][4] + 16);
    });
    return out;
  };
}
