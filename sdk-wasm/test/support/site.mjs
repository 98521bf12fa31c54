// A loopback server that is both the site under test and its OTLP sink.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import protobuf from "protobufjs";
import { assetsDir } from "../../scripts/sources.mjs";

const Request = protobuf.loadSync(fileURLToPath(new URL("otlp.proto", import.meta.url))).lookupType("Request");
/** A script as the collector embeds it. */
export const shipped = (name) => readFileSync(join(assetsDir, name));

const plain = (pairs = []) =>
  Object.fromEntries(pairs.map(({ key, value }) => [key, value.integer === undefined ? Object.values(value)[0] : Number(value.integer)]));
const milliseconds = (nanoseconds) => Number(BigInt(nanoseconds) / 1000n) / 1000;

/** Each span as one flat object: its attributes, and its own fields under short names. */
function decode(body) {
  const { resourceSpans } = Request.toObject(Request.decode(body), { longs: String });
  return resourceSpans.flatMap(({ resource, scopeSpans }) =>
    scopeSpans[0].spans.map((span) => {
      const attributes = plain(span.attributes);
      return {
        ...attributes,
        name: span.name,
        kind: span.kind,
        status: span.status?.code,
        traceId: span.traceId.toString("hex"),
        spanId: span.spanId.toString("hex"),
        parentSpanId: span.parentSpanId?.toString("hex"),
        start: milliseconds(span.start),
        duration: milliseconds(span.end) - milliseconds(span.start),
        events: span.events?.map(({ name, time, attributes }) => ({ name, time: milliseconds(time), ...plain(attributes) })),
        resource: plain(resource.attributes),
        tool: attributes["gen_ai.tool.name"],
        outcome: attributes["toolwatch.outcome"],
        validation: attributes["toolwatch.validation"],
      };
    }),
  );
}

export async function until(check, what = String(check)) {
  for (const limit = Date.now() + 30_000; Date.now() < limit; await sleep(20)) {
    const found = await check();
    if (found) return found;
  }
  throw new Error(`timed out waiting for ${what}`);
}

export async function startSite(t) {
  const site = {
    /** Served at every path that `files` lacks. */
    html: "",
    headers: {},
    files: { "/sdk.js": shipped("sdk.js"), "/sdk-fallback.js": shipped("sdk-fallback.js"), "/blank": "<p>blank" },
    /** The sink's next answers, as `[status, headers, body]` or promises of that; then `status`. Only a 200 with no body accepts. */
    answers: [],
    status: 200,
    requests: [],
    fetched: [],
    /** Accepted spans. As in the collector, a repeat is dropped; `requests` still has it. */
    spans: [],
    calls: () => site.spans.filter((span) => span.outcome),
    named: (name) => site.spans.filter((span) => span.name === `toolwatch.${name}`),
    dropped: (reason) =>
      site.named("drops").reduce((sum, span) => sum + (span["toolwatch.drop.reason"] === reason ? span["toolwatch.drop.count"] : 0), 0),
  };
  const seen = new Set();
  const server = createServer(async (request, response) => {
    const path = request.url.split("?")[0];
    if (path !== "/v1/traces") {
      site.fetched.push(path);
      const file = await (site.files[path] ?? site.html);
      const type = path.endsWith(".js") ? "text/javascript" : "text/html; charset=utf-8";
      return response.writeHead(200, { "content-type": type, ...site.headers }).end(file);
    }
    const cors = { "access-control-allow-origin": "*", "access-control-allow-headers": "content-type", "access-control-expose-headers": "retry-after" };
    if (request.method === "OPTIONS") return response.writeHead(204, cors).end();
    const body = await buffer(request).catch(() => undefined);
    if (!body) return;
    const [status, headers, text] = (await site.answers.shift()) ?? [site.status];
    const spans = decode(body);
    site.requests.push({ url: request.url, headers: request.headers, body, spans, status, at: Date.now() });
    for (const span of status === 200 && !text ? spans : []) {
      if (!seen.has(span.spanId)) site.spans.push(span);
      seen.add(span.spanId);
    }
    response.writeHead(status, { ...cors, ...headers }).end(text);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  site.url = `http://127.0.0.1:${server.address().port}`;
  return site;
}
