import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually, freePort, launch, program, scratch } from "./process.mjs";

/** A real Prometheus that scrapes the collector at `admin` every second. */
export async function startPrometheus(admin) {
  const dir = scratch();
  const job = { job_name: "toolwatch", scrape_interval: "1s", static_configs: [{ targets: [new URL(admin).host] }] };
  writeFileSync(join(dir, "prometheus.yml"), JSON.stringify({ scrape_configs: [job] }));
  const address = `127.0.0.1:${await freePort()}`;
  const server = launch(program("prometheus"), [
    `--config.file=${dir}/prometheus.yml`,
    `--storage.tsdb.path=${dir}/data`,
    `--web.listen-address=${address}`,
  ]);
  await eventually("Prometheus to be ready", async () => (await fetch(`http://${address}/-/ready`)).ok);
  return {
    stop: server.stop,
    /** An instant query's values, keyed by each series' label values in the order of the labels' names. */
    async query(query) {
      const response = await fetch(`http://${address}/api/v1/query?${new URLSearchParams({ query })}`);
      const { data, error } = await response.json();
      if (error) throw new Error(error);
      return Object.fromEntries(data.result.map(({ metric, value }) => [Object.values(metric).join(" "), Number(value[1])]));
    },
  };
}
