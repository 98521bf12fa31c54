//! Keys, origins, rate limits and the admin listener's guard.

use reqwest::Method;

use crate::support::{Collector, Reply, call, client, export, export_with};

const APPS: &str = r#"
[apps.shop]
keys = ["pk_old", "pk_new"]
origins = ["https://shop.example", "https://*.preview.example"]
[apps.blog]
keys = ["pk_blog"]
"#;

#[test]
fn a_key_writes_only_to_its_own_app_and_only_from_its_origins() {
    let collector = Collector::start(APPS);
    let send = |key: &str, origin: Option<&str>, app: &str| {
        let request = collector.post().query(&[("key", key)]).json(&export(app, [call("a").json()]));
        Reply::to(origin.into_iter().fold(request, |request, origin| request.header("origin", origin)))
    };
    assert_eq!(collector.send(&export("shop", [call("a").json()])).status, 401);
    assert_eq!(send("pk_wrong", None, "shop").status, 401);
    for origin in ["https://other.example", "http://shop.example", "https://notpreview.example", "null"] {
        assert_eq!(send("pk_new", Some(origin), "shop").status, 403, "{origin}");
    }
    assert_eq!(send("pk_blog", None, "shop").json()["partialSuccess"]["rejectedSpans"], 1);

    assert_eq!(send("pk_old", Some("https://shop.example"), "shop").body, "{}");
    assert_eq!(send("pk_new", Some("https://pr-1.preview.example"), "shop").body, "{}");
    let unnamed = collector
        .post()
        .header("x-toolwatch-key", "pk_blog")
        .json(&export_with(&[("service.name", "unknown_service:node".into())], [call("a").json()]));
    assert_eq!(Reply::to(unnamed).body, "{}");
    collector.settle();
    assert_eq!(collector.sql("SELECT app, count() FROM calls GROUP BY app ORDER BY app"), "blog\t1\nshop\t2");
    assert_eq!(collector.dropped("wrong_app"), 1.0);
}

#[test]
fn the_key_decides_the_app_and_only_the_browser_sdks_version_is_then_a_release() {
    let collector = Collector::start(APPS);
    for (service, sdk) in [("shop", "opentelemetry"), ("shop-backend", "opentelemetry"), ("shpo", "toolwatch")] {
        let resource = [("service.name", service), ("service.version", "1.0"), ("telemetry.sdk.name", sdk)];
        let export = export_with(&resource.map(|(key, value)| (key, value.into())), [call("a").json()]);
        assert_eq!(Reply::to(collector.post().query(&[("key", "pk_new")]).json(&export)).body, "{}");
    }
    collector.settle();
    let service = "JSONExtractString(toString(resource), 'attributes', 'service.name')";
    assert_eq!(
        collector.sql(&format!("SELECT app, {service} AS service, release FROM calls ORDER BY service")),
        "shop\tshop\t1.0\nshop\tshop-backend\t\nshop\tshpo\t1.0"
    );
    let logs = collector.logs();
    assert!(logs.contains(r#""named":"shpo""#) && !logs.contains("shop-backend"), "{logs}");
}

#[test]
fn refusals_are_counted_for_their_app_and_logged_once() {
    let collector = Collector::start(&format!("{APPS}client_spans_per_second = 1"));
    let send = |key: &str, origin: &str, app: &str, spans| {
        let request = collector.post().query(&[("key", key)]).json(&export(app, (0..spans).map(|_| call("a").json())));
        Reply::to(if origin.is_empty() { request } else { request.header("origin", origin) })
    };
    for _ in 0..4 {
        send("pk_new", "https://other.example", "shop", 1);
        send("pk_typo", "https://shop.example", "shop", 1);
        send("sk_live_SECRET", "", "shop", 1);
        send("pk_new", "", "blog", 1);
        send("pk_blog", "", "blog", 10);
    }
    let logs = collector.logs();
    for (app, reason, detail) in [
        ("shop", "origin", "https://other.example"),
        ("shop", "key", "pk_typo"),
        ("", "key", "sk_l…"),
        ("shop", "app", "blog"),
        ("blog", "rate", "client_spans_per_second"),
    ] {
        let refused = collector.metric("toolwatch_ingest_refused_total", &[("app", app), ("reason", reason)]);
        assert!(refused == 4.0 || (reason == "rate" && refused > 0.0), "{app} {reason}: {refused}");
        assert_eq!(logs.matches(&format!(r#""reason":"{reason}","detail":"{detail}""#)).count(), 1, "{logs}");
    }
}

#[test]
fn forwarded_addresses_count_only_from_named_proxies() {
    let app = "[apps.shop]\nkeys = ['k']\nclient_spans_per_second = 1\nspans_per_second = 3";
    for (proxies, expected) in [("[]", [200, 429, 429, 429, 429]), ("['127.0.0.1']", [200, 429, 200, 200, 429])] {
        let collector = Collector::start(&format!("trusted_proxies = {proxies}\n{app}"));
        let batch = export("shop", (0..10).map(|_| call("a").json()));
        let replies = ["192.0.2.1", "198.51.100.9, 192.0.2.1", "192.0.2.2", "192.0.2.3", "192.0.2.4"].map(|client| {
            Reply::to(collector.post().header("x-toolwatch-key", "k").header("x-forwarded-for", client).json(&batch))
        });
        assert_eq!(replies.each_ref().map(|reply| reply.status), expected);
        assert!(replies[1].headers["retry-after"].to_str().unwrap().parse::<u32>().unwrap() > 0);
        assert!(collector.dropped("rate_limited") >= 20.0);
    }
}

#[test]
fn a_heavy_span_costs_its_bytes_and_a_light_one_costs_one() {
    let config = "trusted_proxies = ['127.0.0.1']\n[apps.shop]\nkeys = ['k']\nclient_spans_per_second = 1";
    let collector = Collector::start(config);
    // An allowance of 10 spans is 80 KiB, and refills far more slowly than these requests come.
    let statuses = |client: &str, padding: usize| {
        let body = export("shop", [call("a").json()]).to_string() + &" ".repeat(padding);
        let post = || collector.post().query(&[("key", "k")]).header("content-type", "application/json");
        [(); 4].map(|()| Reply::to(post().header("x-forwarded-for", client).body(body.clone())).status)
    };
    assert_eq!(statuses("192.0.2.1", 0), [200; 4]);
    let heavy = statuses("192.0.2.2", 80 << 10);
    assert!(heavy[0] == 200 && heavy.contains(&429), "{heavy:?}");
}

#[test]
fn a_named_environment_keeps_its_series_when_junk_has_filled_the_cap() {
    let collector =
        Collector::start("[metrics]\nmax_environments = 1\n[apps.shop]\nkeys = ['k']\nenvironments = ['live']");
    for name in ["junk", "production", "live"] {
        let export = export_with(&[("deployment.environment.name", name.into())], [call("a").json()]);
        assert_eq!(Reply::to(collector.post().query(&[("key", "k")]).json(&export)).status, 200);
    }
    let calls = |name| collector.metric("toolwatch_tool_calls_total", &[("env", name)]);
    assert_eq!(["junk", "production", "live", "__overflow__"].map(calls), [1.0, 0.0, 1.0, 1.0]);
}

#[test]
fn a_page_on_another_origin_can_read_every_refusal() {
    let collector = Collector::start(
        "limits.max_request_mb = 4\n[spool]\nmax_mb = 1\n[apps.shop]\nkeys = ['k']\norigins = ['*']\nclient_spans_per_second = 50",
    );
    let origin = "https://shop.example";
    let wide = export("shop", (0..100).map(|_| call("a").attr("pad", "x".repeat(16_000)).json())).to_string();
    let many = export("shop", (0..500).map(|_| call("a").json())).to_string();
    for (body, status) in [("{".to_owned(), 400), (" ".repeat(5 << 20), 413), (wide, 503), (many, 429)] {
        let request =
            collector.post().query(&[("key", "k")]).header("origin", origin).header("content-type", "application/json");
        let reply = Reply::to(request.body(body));
        assert_eq!(reply.status, status);
        assert_eq!(reply.headers["access-control-allow-origin"], origin);
        assert_eq!(reply.headers["access-control-expose-headers"], "retry-after");
        assert_eq!(reply.headers.contains_key("retry-after"), matches!(status, 429 | 503));
    }
    let preflight =
        client().request(Method::OPTIONS, format!("{}/v1/traces", collector.ingest)).header("origin", origin);
    let reply = Reply::to(
        preflight
            .header("access-control-request-method", "POST")
            .header("access-control-request-headers", "x-toolwatch-key"),
    );
    assert_eq!(reply.headers["access-control-allow-headers"], "x-toolwatch-key");
}

#[test]
fn only_the_sdks_hashed_name_is_cached_for_long_and_each_coding_gives_the_same_script() {
    let collector = Collector::start("");
    let request = |name: &str| client().get(format!("{}/{name}", collector.ingest));
    let is_immutable = |reply: &Reply| reply.headers["cache-control"].to_str().unwrap().contains("immutable");
    let script = Reply::to(request("sdk.js"));
    let hashed = script.headers["content-location"].to_str().unwrap().trim_end_matches(".js");
    for ending in [".js", "-fallback.js"] {
        let replies = ["sdk", "sdk-0.1.0", "sdk-0123456789abcdef", hashed]
            .map(|stem| Reply::to(request(&format!("{stem}{ending}"))));
        assert!(replies.iter().all(|reply| reply.body.len() > 1000 && reply.body == replies[0].body));
        assert_eq!(replies.each_ref().map(is_immutable), [false, false, false, true]);
    }
    assert_eq!(Reply::to(request("sdk.js").header("if-none-match", &script.headers["etag"])).status, 304);

    for (offered, chosen) in [("gzip, deflate, br, zstd", "br"), ("br;q=0, GZIP;q=0.5", "gzip")] {
        let reply = request("sdk.js").header("accept-encoding", offered).send().unwrap();
        assert_eq!(reply.headers()["content-encoding"], chosen);
        let text = match chosen {
            "br" => std::io::read_to_string(brotli::Decompressor::new(reply, 4096)),
            _ => std::io::read_to_string(flate2::read::GzDecoder::new(reply)),
        };
        assert!(text.unwrap() == script.body);
    }
}

#[test]
fn the_public_listener_serves_nothing_private_and_the_admin_one_checks_host() {
    let collector = Collector::start("");
    let get = |path: &str| Reply::to(client().get(format!("{}{path}", collector.ingest)));
    assert_eq!(get("/healthz").status, 200);
    for path in ["/", "/metrics", "/readyz", "/api/v1/calls", "/other.js"] {
        assert_eq!(get(path).status, 404);
    }
    for (host, status) in
        [("localhost:1", 200), ("[::1]:1", 200), ("rebound.example", 403), ("localhost.rebound.example", 403)]
    {
        assert_eq!(
            Reply::to(client().get(format!("{}/metrics", collector.admin)).header("host", host)).status,
            status,
            "{host}"
        );
    }
}

#[test]
fn a_token_guards_all_but_the_health_checks() {
    let token = "a-token-of-good-length";
    let collector = Collector::start_with("", &["--admin-token", token]);
    for path in ["/", "/metrics", "/api/v1/calls", "/runbooks"] {
        let get = || client().get(format!("{}{path}", collector.admin));
        let replies =
            [get(), get().bearer_auth("wrong"), get().bearer_auth(token), get().basic_auth("anyone", Some(token))];
        assert_eq!(replies.map(|request| Reply::to(request).status), [401, 401, 200, 200], "{path}");
    }
    assert_eq!([collector.get("/healthz").status, collector.get("/readyz").status], [200, 200]);
    assert!(!collector.logs().contains(token));
}
