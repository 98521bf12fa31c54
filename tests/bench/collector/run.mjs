// Toolwatch beside rotel: node tests/bench/collector/run.mjs [--calls N] [--runs N] [--seconds N] [trickle] [cost] [latency] [memory]
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { load } from "./load.mjs";
import { requests } from "./requests.mjs";
import { install, start, until } from "./stacks.mjs";

const options = { calls: { type: "string", default: "300000" }, runs: { type: "string", default: "3" }, seconds: { type: "string", default: "120" } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const [CALLS, RUNS, SECONDS] = [Number(values.calls), Number(values.runs), Number(values.seconds)];

const quantile = (numbers, q) => numbers.toSorted((a, b) => a - b)[Math.floor((numbers.length - 1) * q)];
const show = (number) => number.toLocaleString("en", { maximumSignificantDigits: 3 });

async function using(name, work) {
  const stack = await start(name);
  return work(stack).finally(stack.stop);
}

/** Sends the calls as fast as they are taken, and measures until all are stored and merges rest. */
async function fill(stack, next, size, connections) {
  const [before, began] = [stack.cpu(), performance.now()];
  await load({ port: stack.port, next, count: CALLS / size, connections });
  await until("every call to be stored", async () => (await stack.stored()) >= CALLS || sleep(80));
  const rate = CALLS / ((performance.now() - began) / 1000);
  await until("merges to rest", async () => (await sleep(300), (await stack.sql("SELECT count() FROM system.merges")) === "0"));
  const after = stack.cpu();
  if ((await stack.stored()) !== CALLS) throw new Error("more rows were stored than were sent");
  const [collector, engine] = ["collector", "engine"].map((part) => ((after[part] - before[part]) * 1e6) / CALLS);
  return { rate, collector, engine, cpu: collector + engine, mb: stack.peakMb() };
}

async function bytesPerCall(stack) {
  await stack.sql(`OPTIMIZE TABLE ${stack.table} FINAL`);
  const sizes = `round(sum(bytes_on_disk) / ${CALLS}, 2), round(sum(secondary_indices_compressed_bytes) / ${CALLS}, 2)`;
  return stack.sql(`SELECT table, ${sizes} FROM system.parts WHERE active GROUP BY table ORDER BY table FORMAT CSV`);
}

/** One call a second, which nobody watches. The stacks run side by side, since each is all but idle. */
async function trickle() {
  const measure = async (stack) => {
    const send = (count) => load({ port: stack.port, next: requests("protobuf", 1), count, connections: 1, perSecond: 1 });
    await send(20);
    const [cpu, written, began] = [stack.cpu(), await stack.written(), performance.now()];
    await send(SECONDS);
    const [after, minutes] = [{ ...stack.cpu(), ...(await stack.written()) }, (performance.now() - began) / 60_000];
    const rate = Object.fromEntries(Object.entries({ ...cpu, ...written }).map(([key, before]) => [key, (after[key] - before) / minutes]));
    await until("every call to be stored", async () => (await stack.stored()) === 20 + SECONDS || sleep(500));
    return { ...rate, cpu: rate.collector + rate.engine };
  };
  const [ours, theirs] = await Promise.all(["toolwatch", "rotel"].map((name) => using(name, measure)));
  console.log("one call a second, each minute | Toolwatch | rotel | ratio");
  for (const [key, label] of Object.entries({ cpu: "CPU s", collector: "of which the collector", engine: "of which ClickHouse", mb: "MB written", files: "writes to files" })) {
    console.log([label, show(ours[key]), show(theirs[key]), (ours[key] / theirs[key]).toFixed(2)].join(" | "));
  }
}

async function cost() {
  console.log("case | CPU s per million (collector + ClickHouse): Toolwatch | rotel | ratio | calls a second: Toolwatch | rotel | ratio | peak MB: Toolwatch | rotel");
  const disk = {};
  for (const [encoding, size, connections] of [["protobuf", 500, 8], ["json", 500, 8], ["protobuf", 5, 32], ["json", 5, 32], ["protobuf", 5, 512]]) {
    const next = requests(encoding, size);
    const runs = { toolwatch: [], rotel: [] };
    for (let run = 0; run < RUNS; run++) {
      for (const name of Object.keys(runs)) {
        await using(name, async (stack) => {
          runs[name].push(await fill(stack, next, size, connections));
          disk[name] ??= await bytesPerCall(stack);
        });
      }
    }
    const [ours, theirs] = Object.values(runs).map((all) => (key) => quantile(all.map((run) => run[key]), 0.5));
    const cpu = (of) => `${show(of("cpu"))} (${show(of("collector"))} + ${show(of("engine"))})`;
    const ratio = (key) => (ours(key) / theirs(key)).toFixed(2);
    const label = `${encoding}, ${size} a request, ${connections} connections`;
    console.log([label, cpu(ours), cpu(theirs), ratio("cpu"), show(ours("rate")), show(theirs("rate")), ratio("rate"), show(ours("mb")), show(theirs("mb"))].join(" | "));
  }
  console.log(`\ntable, bytes on disk a call, of which indexes\n${disk.toolwatch}\n${disk.rotel}\n`);
}

async function latency() {
  for (const [size, connections] of [[500, 8], [5, 32]]) {
    const next = requests("protobuf", size);
    await using("toolwatch", async (stack) => {
      const perSecond = (await fill(stack, next, size, connections)).rate / size / 2;
      const times = await load({ port: stack.port, next, count: perSecond * 10, connections: connections * 8, perSecond });
      console.log(`reply at half load, ${size} a request, ${show(perSecond * size)} calls a second: p50 ${show(quantile(times, 0.5))} ms, p99 ${show(quantile(times, 0.99))} ms`);
    });
  }
  await using("toolwatch", async (stack) => {
    const [next, waits] = [requests("protobuf", 1), []];
    for (let sent = 1; sent <= 10; sent++) {
      await load({ port: stack.port, next, count: 1, connections: 1 });
      const began = performance.now();
      await until("the call", async () => (await (await fetch(`${stack.admin}/api/v1/calls`)).json()).calls.length === sent);
      waits.push(performance.now() - began);
    }
    console.log(`from the 200 to the API, worst of 10: ${show(Math.max(...waits))} ms`);
    await load({ port: stack.port, next, count: 25, connections: 1, perSecond: 1 });
    const began = performance.now();
    await until("the calls", async () => (await (await fetch(`${stack.admin}/api/v1/calls`)).json()).calls.length === 35);
    console.log(`until a new reader has the calls that had gathered: ${show(performance.now() - began)} ms`);
  });
}

async function memory() {
  const [next, million] = [requests("protobuf", 500), 2000];
  for (const down of [false, true]) {
    await using("toolwatch", async (stack) => {
      if (down) await stack.stopEngine();
      const peaks = [];
      const progress = (done) => done % million === 0 && peaks.push(show(stack.peakMb()));
      await load({ port: stack.port, next, count: 10 * million, connections: 8, progress });
      console.log(`peak MB after each million calls, ClickHouse ${down ? "down" : "up"}: ${peaks.join(" ")}`);
    });
  }
}

install();
const parts = { trickle, cost, latency, memory };
for (const part of positionals.length ? positionals : Object.keys(parts)) await parts[part]();
