// Sends a fixed number of requests to a loopback port, and stops.
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

const GIVE_UP_MS = 600_000;

function open(port) {
  const socket = connect({ port, host: "127.0.0.1", noDelay: true });
  let waiting, seen = "";
  socket.on("error", (error) => waiting?.reject(error));
  socket.on("close", () => waiting?.reject(new Error("the collector closed a connection")));
  socket.on("data", (data) => {
    seen += data.latin1Slice();
    const head = seen.indexOf("\r\n\r\n");
    if (head < 0 || seen.length < head + 4 + Number(/content-length: (\d+)/i.exec(seen)?.[1] ?? 0)) return;
    const status = Number(seen.slice(9, 12));
    seen = "";
    waiting.resolve(status);
  });
  const send = (bytes) => new Promise((resolve, reject) => {
    waiting = { resolve, reject };
    socket.write(bytes);
  });
  return { send, close: () => socket.destroy() };
}

/**
 * Gives each request's reply time in ms. With `perSecond`, requests keep to a timetable and are
 * timed from when they were due, so that a stall cannot hide the requests that it delayed.
 */
export async function load({ port, next, count, connections, perSecond, progress }) {
  const began = performance.now();
  const times = [];
  let taken = 0;
  const worker = async () => {
    const connection = open(port);
    while (taken < count) {
      const index = taken++;
      const due = perSecond ? began + (index * 1000) / perSecond : performance.now();
      if (due > performance.now()) await sleep(due - performance.now());
      const bytes = next();
      for (let status; (status = await connection.send(bytes)) !== 200; await sleep(20)) {
        if (status < 429 || performance.now() - began > GIVE_UP_MS) throw new Error(`the collector answered ${status}`);
      }
      times.push(performance.now() - due);
      progress?.(times.length);
    }
    connection.close();
  };
  await Promise.all(Array.from({ length: connections }, worker));
  return times;
}
