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
        "[spool]\nmax_mb = 1\n[apps.shop]\nkeys = ['k']\norigins = ['*']\nclient_spans_per_second = 50",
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
fn the_public_listener_serves_the_sdk_and_nothing_else_and_the_admin_one_checks_host() {
    let collector = Collector::start("");
    let get = |path: &str| Reply::to(client().get(format!("{}{path}", collector.ingest)));
    let versioned = concat!("/sdk-", env!("CARGO_PKG_VERSION"));
    for ending in [".js", "-fallback.js"] {
        let (plain, cached) = (get(&format!("/sdk{ending}")), get(&format!("{versioned}{ending}")));
        assert!(plain.body.len() > 1000 && plain.body == cached.body);
        assert!(cached.headers["cache-control"].to_str().unwrap().contains("immutable"));
    }
    for path in ["/", "/metrics", "/healthz", "/api/v1/calls"] {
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
