// The files in deploy/, checked with their own tools and the real binary. No container is started.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { parse, parseAllDocuments } from "yaml";
import { binary, startCollector } from "./support/collector.mjs";
import { program, root, scratch } from "./support/process.mjs";

const deploy = (path) => join(root, "deploy", path);
const read = (path) => readFileSync(path, "utf8");
const run = (command, args, env = {}) =>
  execFileSync(command, args, { env: { PATH: process.env.PATH, HOME: scratch(), ...env }, encoding: "utf8", stdio: "pipe" });
const variables = (text) => Object.fromEntries([...text.matchAll(/(TOOLWATCH_\w+)=(\S+)/g)].map(([, name, value]) => [name, value]));

function temporary(name, text) {
  const path = join(scratch(), name);
  writeFileSync(path, text);
  return path;
}

/** Loads a config as the deployed collector would, with every variable being one that it reads. */
function loads(config, env) {
  const help = run(binary, ["serve", "--help"]);
  for (const name of Object.keys(env)) assert.match(help + read(config), new RegExp(`\\b${name}\\b`));
  // The check tries the library and the data folder, which this machine has elsewhere.
  const here = { TOOLWATCH_ENGINE_LIBRARY: library, TOOLWATCH_DATA_DIR: scratch() };
  run(binary, ["serve", "--check"], { ...env, ...here, TOOLWATCH_CONFIG: config });
}

const version = run(binary, ["--version"]).trim().split(" ")[1];
const library = execFileSync(binary, ["engine", "--fetch-only"], { encoding: "utf8" }).trimEnd();
const dockerfile = read(deploy("Dockerfile"));
const imageEnv = variables(dockerfile);
const PINNED = /:v?\d+\.\d+/;

describe("the image", () => {
  test("is built from pinned images and does not run as root", () => {
    const stages = dockerfile.split(/^FROM /m).slice(1);
    for (const stage of stages) assert.match(stage.split(/\s/)[0], PINNED);
    assert.match(stages.at(-1), /^USER [1-9]\d*:/m);
  });

  test("gets the engine by a command that prints the library's path and nothing else", () => {
    const [, args] = dockerfile.match(/\$\(toolwatch ([^)]+)\)/);
    assert.ok(existsSync(execFileSync(binary, args.split(" "), { encoding: "utf8" }).trimEnd()));
  });

  test("refuses to listen in public without an app", () => {
    assert.throws(() => loads(temporary("empty.toml", ""), { ...imageEnv, TOOLWATCH_ADMIN_TOKEN: "a".repeat(48) }), /loopback/);
  });
});

describe("the Compose stack", () => {
  const secrets = {
    CLICKHOUSE_WRITER_PASSWORD: "a".repeat(48),
    CLICKHOUSE_READER_PASSWORD: "b".repeat(48),
    GRAFANA_ADMIN_PASSWORD: "c".repeat(48),
    TOOLWATCH_ADMIN_TOKEN: "d".repeat(48),
    TOOLWATCH_METRICS_TOKEN: "e".repeat(48),
  };
  const stack = (env, ...flags) => {
    const files = ["--file", deploy("compose/compose.yaml"), "--env-file", deploy("compose/.env.example")];
    return JSON.parse(run(program("docker-compose"), [...files, ...flags, "config", "--format", "json"], env)).services;
  };

  test("has no default password", () => {
    for (const name of Object.keys(secrets)) assert.throws(() => stack({ ...secrets, [name]: "" }), new RegExp(name));
  });

  test("pins, health-checks and gives a volume to every service, and mounts only files that exist", () => {
    const services = stack(secrets, "--profile", "https");
    assert.deepEqual(Object.keys(services), ["clickhouse", "collector", "grafana", "https", "prometheus"]);
    assert.equal(services.collector.image, `toolwatch:${version}`);
    for (const [name, { image, healthcheck, volumes }] of Object.entries(services)) {
      assert.match(image, PINNED);
      assert.ok(healthcheck.test.length > 1 && volumes.some(({ type }) => type === "volume"), name);
      for (const { type, source } of volumes) assert.ok(type === "volume" || existsSync(source), source);
    }
  });

  test("stays on loopback unless HTTPS is asked for", () => {
    const addresses = Object.values(stack(secrets)).flatMap(({ ports = [] }) => ports.map(({ host_ip }) => host_ip));
    assert.deepEqual(new Set(addresses), new Set(["127.0.0.1"]));
  });

  test("gives Grafana every variable that its provisioning reads, also with no Slack URL", () => {
    const { environment, volumes } = stack(secrets).grafana;
    const { source } = volumes.find(({ target }) => target === "/etc/grafana/provisioning");
    const files = readdirSync(source, { recursive: true }).filter((file) => file.endsWith(".yaml"));
    const names = files.flatMap((file) => [...read(join(source, file)).matchAll(/(?<!\$)\$\{?([A-Z]+_[A-Z_]+)/g)].map(([, name]) => name));
    assert.ok(names.includes("SLACK_WEBHOOK_URL"));
    for (const name of names) assert.ok(environment[name], `${name} is empty`);
    assert.equal(environment.TOOLWATCH_CLICKHOUSE_PASSWORD, secrets.CLICKHOUSE_READER_PASSWORD);
    const dashboards = volumes.find(({ target }) => target === "/etc/grafana/toolwatch");
    assert.ok(existsSync(environment.GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH.replace(dashboards.target, dashboards.source)));
  });

  test("has a collector config that loads", () => {
    loads(deploy("compose/toolwatch.toml"), { ...imageEnv, ...stack(secrets).collector.environment });
  });

  test("has a Prometheus config that promtool accepts", () => {
    const config = read(deploy("compose/prometheus.yml"));
    const [{ target }] = stack(secrets).prometheus.secrets;
    run(program("promtool"), ["check", "config", temporary("prometheus.yml", config.replace(target, temporary("token", "x")))]);
  });

  test("lets Prometheus scrape with a token that can read no call", async (t) => {
    const { environment } = stack(secrets).collector;
    const collector = await startCollector({ config: read(deploy("compose/toolwatch.toml")), env: { ...environment, TOOLWATCH_CLICKHOUSE_URL: "" } });
    t.after(() => collector.stop());
    const compose = parse(read(deploy("compose/compose.yaml")));
    const [name] = compose.services.prometheus.secrets;
    assert.equal(parse(read(deploy("compose/prometheus.yml"))).scrape_configs[0].authorization.credentials_file, `/run/secrets/${name}`);
    const headers = { authorization: `Bearer ${secrets[compose.secrets[name].environment]}` };
    const status = async (path) => (await fetch(collector.admin + path, { headers })).status;
    assert.deepEqual([await status("/metrics"), await status("/api/v1/calls")], [200, 403]);
  });

  test("proxies its public name to the ingest listener alone", () => {
    const adapted = run(program("caddy"), ["adapt", "--config", deploy("compose/Caddyfile")], { TOOLWATCH_DOMAIN: "t.example.com" });
    assert.match(adapted, /"listen":\[":443"\].*"host":\["t\.example\.com"\]/);
    assert.deepEqual(new Set(adapted.match(/"dial":"[^"]*"/g)), new Set(['"dial":"collector:4318"']));
  });
});

describe("the Helm chart", () => {
  const chart = deploy("helm/toolwatch");
  const set = (values) => values.flatMap((value) => ["--set", value]);
  const render = (...values) =>
    parseAllDocuments(run(program("helm"), ["template", "watch", chart, ...set(values)])).map((document) => document.toJS());
  const ofKind = (objects, wanted) => objects.find(({ kind }) => kind === wanted);
  const production = [
    "replicas=3",
    "clickhouse.external=true",
    "serviceMonitor.enabled=true",
    "ingress.enabled=true,ingress.host=t.example.com,ingress.tlsSecret=tls",
  ];

  test("passes helm lint, and has the binary's version", () => {
    for (const values of [[], production]) run(program("helm"), ["lint", "--strict", chart, ...set(values)]);
    assert.equal(parse(read(join(chart, "Chart.yaml"))).appVersion, version);
  });

  test("gives each replica a volume that holds its spool", () => {
    const { replicas, template, volumeClaimTemplates } = ofKind(render(...production), "StatefulSet").spec;
    const [{ env, volumeMounts }] = template.spec.containers;
    const { mountPath } = volumeMounts.find(({ name }) => name === volumeClaimTemplates[0].metadata.name);
    assert.equal(replicas, 3);
    assert.ok(env.find(({ name }) => name === "TOOLWATCH_DATA_DIR").value.startsWith(mountPath));
  });

  test("refuses several replicas on the embedded engine", () => {
    assert.throws(() => render("replicas=2"), /clickhouse\.external/);
  });

  test("publishes the ingest listener alone, for HTTP and for gRPC", () => {
    const routes = (objects) =>
      objects.filter(({ kind }) => kind === "Ingress").map(({ metadata: { annotations }, spec }) => {
        const [{ backend }] = spec.rules[0].http.paths;
        const service = objects.find(({ kind, metadata }) => kind === "Service" && metadata.name === backend.service.name);
        const [{ name, targetPort, appProtocol }, ...others] = service.spec.ports;
        assert.deepEqual([name, targetPort, others], [backend.service.port.name, "ingest", []]);
        const nginx = (key) => annotations[`nginx.ingress.kubernetes.io/${key}`];
        return [appProtocol, nginx("backend-protocol"), nginx("proxy-body-size")];
      });
    const http = [undefined, undefined, "32m"];
    assert.deepEqual(routes(render(...production)), [http, ["kubernetes.io/h2c", "GRPC", "32m"]]);
    assert.deepEqual(routes(render(...production, "ingress.grpc=false")), [http]);
  });

  test("scrapes with a token that has no other right", () => {
    const objects = render(...production, "envSecret=more");
    const [{ env, envFrom }] = ofKind(objects, "StatefulSet").spec.template.spec.containers;
    const { key } = ofKind(objects, "ServiceMonitor").spec.endpoints[0].authorization.credentials;
    const { name } = env.find(({ valueFrom }) => valueFrom?.secretKeyRef.key === key);
    assert.ok(ofKind(objects, "ConfigMap").data["toolwatch.toml"].endsWith(`token_env = '${name}'\ncan = ['metrics']\n`));
    assert.deepEqual(envFrom, [{ secretRef: { name: "more" } }]);
  });

  test("renders a collector config that loads", () => {
    const secret = {
      "admin-token": "a".repeat(48),
      "metrics-token": "b".repeat(48),
      "clickhouse-url": "http://toolwatch:secret@clickhouse:8123/toolwatch",
      "slack-webhook": "https://slack.example/hook",
    };
    for (const objects of [render(), render(...production)]) {
      const [{ env }] = ofKind(objects, "StatefulSet").spec.template.spec.containers;
      const podEnv = Object.fromEntries(env.map(({ name, value, valueFrom }) => [name, value ?? secret[valueFrom.secretKeyRef.key]]));
      loads(temporary("toolwatch.toml", ofKind(objects, "ConfigMap").data["toolwatch.toml"]), { ...imageEnv, ...podEnv });
    }
  });
});

describe("the systemd unit", () => {
  const unit = read(deploy("systemd/toolwatch.service"));

  test("passes systemd-analyze", { skip: process.platform !== "linux" && "systemd needs Linux" }, () => {
    const path = temporary("toolwatch.service", unit.replace("/usr/local/bin/toolwatch", binary));
    run(program("systemd-analyze"), ["verify", "--recursive-errors=no", path]);
  });

  test("has a collector config that loads", () => {
    loads(deploy("systemd/toolwatch.toml"), variables(unit));
  });
});
