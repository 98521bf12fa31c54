//! Walks every route of the OpenAPI document with every kind of token, so that no route can forget its check.
//!
//! Every text that the app `bank` sends or is configured with holds `bank`, and a token for `shop` must never read it.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{Collector, Engine, Reply, call, client, eventually, export_with, span, toolwatch};
use crate::{each, find, late_result, minutes, registration};

const RIGHTS: [&str; 4] = ["read", "respond", "upload", "metrics"];
const MAP: &str = r#"{"version":3,"sources":["a.ts"],"mappings":"AAAA"}"#;
const SHARED_TRACE: &str = "0123456789abcdef0123456789abcdef";

fn secret(token: &str) -> String {
    format!("the-secret-of-{token}")
}

/// `admin`, one token named after each right, `everything` with all rights, and `shop` with all of them in that app.
fn config() -> String {
    let token =
        |name: &str, can: &[&str]| format!("[[tokens]]\nname = '{name}'\ntoken = '{}'\ncan = {can:?}\n", secret(name));
    let mut config = format!("admin_token = '{}'\n", secret("admin"));
    config.extend(RIGHTS.map(|right| token(right, &[right])));
    config + &token("everything", &RIGHTS) + &token("shop", &RIGHTS) + "apps = ['shop']\n" + include_str!("tokens.toml")
}

struct Site {
    collector: Collector,
}

impl Site {
    fn request(&self, token: &str, method: Method, path: &str) -> reqwest::blocking::RequestBuilder {
        client().request(method, format!("{}{path}", self.collector.admin)).bearer_auth(secret(token))
    }

    fn get(&self, token: &str, path: &str) -> Reply {
        Reply::to(self.request(token, Method::GET, path))
    }

    fn api(&self, token: &str, path: &str) -> Value {
        let reply = self.get(token, &format!("/api/v1{path}"));
        assert_eq!(reply.status, 200, "{path}: {}", reply.body);
        reply.json()
    }

    fn mcp(&self, token: &str, method: &str, params: Value) -> Reply {
        let request = self.request(token, Method::POST, "/mcp").header("accept", "application/json, text/event-stream");
        Reply::to(request.json(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })))
    }

    /// The two apps share a trace, a session, a user, a release, a tool and one error.
    fn fill(&self, app: &str) {
        let own = |what: &str| format!("{app}_{what}");
        let visit = |span: crate::support::SpanBuilder| span.attr("session.id", "shared").attr("user.id", "shared");
        let failure = |tool: &str, message: &str| {
            let call = call(tool).outcome("thrown").attr("exception.message", message).attr("url.path", own("path"));
            call.attr("exception.stacktrace", format!("at {app} (https://{app}.example/{app}.js:1:1)"))
        };
        for (release, age) in [("shared".to_owned(), 90), (own("release"), 0)] {
            let spans = [
                registration(&json!({ "name": "shared", "description": own("description") })),
                registration(&json!({ "name": own("tool") })),
                span("toolwatch.page"),
                span(&own("backend")).field("traceId", SHARED_TRACE),
                late_result("shared", "ok", false),
                call("shared")
                    .attr("toolwatch.validation", "failed")
                    .attr("toolwatch.validation.pointer", own("field")),
                failure("shared", "Both have this").field("traceId", SHARED_TRACE),
            ];
            let outage = (0..12).map(|index| {
                failure(&own("tool"), &own("message"))
                    .attr("session.id", own(&format!("session_{index}")))
                    .attr("user.id", own("user"))
            });
            let resource = [
                ("service.name", json!(app)),
                ("service.version", json!(release)),
                ("deployment.environment.name", json!(own("environment"))),
            ];
            let spans = spans.map(visit).into_iter().chain(outage).map(|span| span.ago(minutes(age)).json());
            let request = self.collector.post().query(&[("key", own("key"))]).json(&export_with(&resource, spans));
            let from = |origin: &str| Reply::to(request.try_clone().unwrap().header("origin", origin)).status;
            assert_eq!(
                [from(&format!("https://{app}.example")), from(&format!("https://not.{app}.example"))],
                [200, 403]
            );
        }
        let is_stored = || self.get("admin", "/metrics").body.contains("\ntoolwatch_spool_bytes 0\n");
        eventually("the spool to drain", || is_stored().then_some(()));
        let map = format!("/api/v1/sourcemaps?app={app}&release=shared&file={app}.js");
        let silence = json!({ "app": app, "tool": own("quiet"), "for": "1h" });
        let status = format!("/api/v1/errors/{}/status?app={app}", self.group(app, &own("tool")));
        for request in [
            self.request("everything", Method::PUT, &map).body(MAP),
            self.request("everything", Method::POST, "/api/v1/silences").json(&silence),
            self.request("everything", Method::PUT, &status).json(&json!({ "status": "resolved" })),
        ] {
            assert_eq!(Reply::to(request).status, 200);
        }
    }

    fn new(config: &str, arguments: &[&str]) -> Self {
        let site = Self { collector: Collector::start_with(config, arguments) };
        site.fill("bank");
        site.fill("shop");
        let has_both = || {
            let apps = each(&site.api("admin", "/alerts")["alerts"], "app");
            ["bank", "shop"].iter().all(|app| apps.as_array().unwrap().contains(&json!(app))).then_some(())
        };
        eventually("an incident in each app", has_both);
        site
    }

    fn group(&self, app: &str, tool: &str) -> String {
        let errors = self.api("admin", &format!("/errors?app={app}&tool={tool}&outcome=thrown"));
        errors["errors"][0]["group"].as_str().unwrap().to_owned()
    }

    /// Each method and path of the document, with its operation.
    fn operations(&self) -> Vec<(Method, String, Value)> {
        let document = self.api("admin", "/openapi.json");
        let paths = document["paths"].as_object().unwrap().iter();
        let all = paths.flat_map(|(path, item)| item.as_object().unwrap().iter().map(move |entry| (path, entry)));
        all.map(|(path, (method, it))| (method.to_uppercase().parse().unwrap(), path.clone(), it.clone())).collect()
    }

    /// A value for each parameter that a route requires: of `app` alone, or else one that both apps have.
    fn examples(&self, app: &str, is_shared: bool) -> Value {
        let name = |what: &str| if is_shared { "shared".to_owned() } else { format!("{app}_{what}") };
        let call = &self.api("admin", &format!("/calls?app={app}&tool={app}_tool"))["calls"][0];
        let trace = if is_shared { json!(SHARED_TRACE) } else { call["trace_id"].clone() };
        json!({
            "app": app, "tool": name("tool"), "release": "shared", "file": "new.js", "user": name("user"),
            "session": name("session_0"), "trace_id": trace, "q": trace, "group": self.group(app, &name("tool")),
            "id": self.api("admin", &format!("/silences?app={app}"))["silences"][0]["id"],
        })
    }

    /// The right that an operation must need, and a request that would succeed with it.
    fn attempt(
        &self,
        token: &str,
        (method, path, operation): &(Method, String, Value),
        examples: &Value,
    ) -> (&str, Reply) {
        let request = self.request(token, method.clone(), &address(path, operation, examples));
        let (right, request) = match operation["operationId"].as_str().unwrap() {
            _ if method == Method::GET => ("read", request),
            "put_source_map" => ("upload", request.body(MAP)),
            "create_silence" => ("respond", request.json(&json!({ "app": examples["app"], "tool": "x", "for": "1h" }))),
            "end_silence" => ("respond", request),
            "set_error_status" => ("respond", request.json(&json!({ "status": "open" }))),
            other => panic!("{other} is a new write: give it a right in admin/rights.rs, and a request here"),
        };
        (right, Reply::to(request))
    }
}

fn address(path: &str, operation: &Value, examples: &Value) -> String {
    let required = operation["parameters"].as_array().into_iter().flatten().filter(|one| one["required"] == true);
    required.fold(format!("{path}?"), |url, parameter| {
        let name = parameter["name"].as_str().unwrap();
        let value = examples[name].as_str().unwrap_or_else(|| panic!("this test needs an example of {name}"));
        if parameter["in"] == "path" {
            url.replace(&format!("{{{name}}}"), value)
        } else {
            format!("{url}&{name}={value}")
        }
    })
}

#[test]
fn every_route_asks_for_its_right_and_for_no_other() {
    let site = Site::new(&config(), &[]);
    let expected = |token: &str, right: &str| match token {
        "unknown" => 401,
        "admin" | "shop" => 200,
        _ if token == right => 200,
        _ => 403,
    };
    let tokens = || RIGHTS.into_iter().chain(["admin", "shop", "unknown"]);
    let mut examples = site.examples("shop", false);
    for operation @ (method, path, described) in &site.operations() {
        for token in tokens() {
            if method == Method::DELETE {
                let silence = json!({ "app": "shop", "tool": "x", "for": "1h" });
                examples["id"] = Reply::to(site.request("admin", Method::POST, "/api/v1/silences").json(&silence))
                    .json()["id"]
                    .clone();
            }
            let (right, reply) = site.attempt(token, operation, &examples);
            assert_eq!(reply.status, expected(token, right), "{method} {path} with {token}: {}", reply.body);
            assert!(reply.status != 403 || reply.body.contains(&format!("`{right}`")), "{reply:?}");
            assert_eq!(described["security"], json!([{ "token": [right] }]), "{method} {path}");
        }
    }
    for token in tokens() {
        for (path, right) in [("/metrics", "metrics"), ("/", "read"), ("/runbooks", "read")] {
            assert_eq!(site.get(token, path).status, expected(token, right), "{path} with {token}");
        }
        assert_eq!(site.mcp(token, "tools/list", json!({})).status, expected(token, "read"), "/mcp with {token}");
        assert_eq!(site.get(token, "/healthz").status, 200);
    }
    let with_password = client().get(&site.collector.admin).basic_auth("anyone", Some(secret("read")));
    assert_eq!([Reply::to(with_password).status, site.collector.get("/").status], [200, 401]);
}

fn nothing_of_the_other_app_shows(site: &Site) {
    // An answer may repeat what it was asked.
    let leaks = |reply: &Reply, examples: &Value| {
        let asked = examples.as_object().unwrap().values().filter_map(Value::as_str).filter(|_| reply.status != 200);
        asked.fold(reply.body.clone(), |body, value| body.replace(value, "")).contains("bank")
    };
    let (operations, mut shown_to_admin) = (site.operations(), Vec::new());
    let tools = site.mcp("shop", "tools/list", json!({})).json()["result"]["tools"].clone();
    for examples in [site.examples("shop", true), site.examples("bank", true), site.examples("bank", false)] {
        for operation @ (_, path, _) in operations.iter().filter(|(method, ..)| method == Method::GET) {
            let (_, reply) = site.attempt("shop", operation, &examples);
            assert!([200, 404].contains(&reply.status) && !leaks(&reply, &examples), "{path} {examples}: {reply:?}");
            if site.attempt("admin", operation, &examples).1.body.contains("bank") {
                shown_to_admin.push(path);
            }
        }
        for tool in tools.as_array().unwrap() {
            let required = tool["inputSchema"]["required"].as_array().unwrap().iter().filter_map(Value::as_str);
            let arguments = Value::from_iter(required.map(|name| (name, examples[name].clone())));
            let mut reply = site.mcp("shop", "tools/call", json!({ "name": tool["name"], "arguments": arguments }));
            let result = reply.json()["result"].clone();
            assert!(result["isError"] == false || reply.body.contains("404"), "{}: {reply:?}", tool["name"]);
            reply.status = if result["isError"] == true { 404 } else { 200 };
            assert!(!leaks(&reply, &examples), "{} {examples}: {reply:?}", tool["name"]);
        }
    }
    // Otherwise a route would pass only because there was nothing for it to leak. Those that give bare counts follow.
    let nameless = ["openapi.json", "series", "visits", "calls/count"];
    for (_, path, _) in operations.iter().filter(|(method, ..)| method == Method::GET) {
        let is_nameless = nameless.contains(&path.trim_start_matches("/api/v1/"));
        assert!(is_nameless || shown_to_admin.contains(&path), "this test stores nothing of bank that {path} shows");
    }
    let calls = |answer: Value| -> u64 {
        answer["points"].as_array().unwrap().iter().map(|point| point["outcomes"]["thrown"].as_u64().unwrap()).sum()
    };
    assert_eq!([calls(site.api("shop", "/series")), calls(site.api("admin", "/series"))], [26, 52]);
    assert_eq!(site.api("shop", "/visits"), site.api("admin", "/visits?app=shop"));

    let [own, all] = ["shop", "admin"].map(|token| site.get(token, "/metrics").body);
    for series in ["toolwatch_tool_calls_total", "toolwatch_incident", "toolwatch_silence"] {
        let has = |page: &str, app: &str| page.contains(&format!("{series}{{app=\"{app}\""));
        assert!(has(&own, "shop") && has(&all, "bank"), "{series}: {all}");
    }
    assert!(all.contains("destination=\"bank_hook\""), "{all}");
    assert!(!own.contains("bank") && own.contains("toolwatch_spool_bytes"), "{own}");

    let examples = site.examples("bank", false);
    for operation @ (method, path, _) in operations.iter().filter(|(method, ..)| method != Method::GET) {
        let (_, reply) = site.attempt("shop", operation, &examples);
        assert!([403, 404].contains(&reply.status) && !leaks(&reply, &examples), "{method} {path}: {reply:?}");
    }
    // Of an error that both have, the token changes its own app's.
    let shared = format!("/api/v1/errors/{}/status", site.group("bank", "shared"));
    let ignore = |path: &str| Reply::to(site.request("shop", Method::PUT, path).json(&json!({ "status": "ignored" })));
    assert_eq!([ignore(&shared).status, ignore(&format!("{shared}?app=bank")).status], [200, 403]);
    assert_eq!(each(&site.api("admin", "/errors?status=ignored")["errors"], "app"), json!(["shop"]));
}

#[test]
fn a_token_for_one_app_learns_and_changes_nothing_of_another() {
    nothing_of_the_other_app_shows(&Site::new(&config(), &[]));
}

#[test]
fn nor_does_it_on_a_cluster() {
    let ([first, _second], cluster) = Engine::two_shards();
    nothing_of_the_other_app_shows(&Site::new(&format!("{}\n{cluster}", config()), &["--clickhouse-url", &first.url]));
}

#[test]
fn each_write_records_its_token_and_its_time() {
    let began = jiff::Timestamp::now();
    let site = Site::new(&config(), &[]);
    let map = site.collector.dir.path().join("ci.js.map");
    std::fs::write(&map, MAP).unwrap();
    let run = |token: &str, arguments: &[&str]| {
        let mut command = toolwatch();
        command.args(arguments).args(["--app", "shop", "--url", &site.collector.admin, "--token", &secret(token)]);
        command.output().unwrap()
    };
    let upload = ["sourcemaps", "upload", "--release", "2", map.to_str().unwrap()];
    assert!(String::from_utf8_lossy(&run("read", &upload).stderr).contains("needs the right `upload`"));
    assert!(run("upload", &upload).status.success());
    assert!(run("respond", &["silence", "--tool", "loud"]).status.success());

    let map = &site.api("read", "/sourcemaps?app=shop&release=2")["sourcemaps"][0];
    let silences = site.api("read", "/silences");
    let silence = find(&silences["silences"], "tool", "loud");
    let error = site.api("read", &format!("/errors/{}", site.group("shop", "shop_tool")));
    let (change, error) = (&error["status_changes"][0], &error["error"]);
    for (token, time, expected) in [
        (&map["uploaded_by"], &map["uploaded"], "upload"),
        (&silence["created_by"], &silence["since"], "respond"),
        (&change["token"], &change["time"], "everything"),
        (&error["status_by"], &error["status_at"], "everything"),
    ] {
        assert_eq!(token, expected);
        assert!(
            (began..jiff::Timestamp::now()).contains(&time.as_str().unwrap().parse::<jiff::Timestamp>().unwrap()),
            "{time}"
        );
    }
}

#[test]
fn a_narrow_token_alone_closes_the_listener_to_strangers() {
    let config = format!("[[tokens]]\nname = 'read'\ntoken = '{}'\ncan = ['read']", secret("read"));
    let site = Site { collector: Collector::start(&config) };
    assert_eq!([site.collector.get("/api/v1/calls").status, site.get("read", "/api/v1/calls").status], [401, 200]);
}
