use super::*;
use crate::store::rows::{self, Column, Table};

/// A span as `id parent kind tool`. The kinds are those that real tracers make.
fn span(line: &str) -> Span<'static> {
    let [id, parent, kind, tool] = line.split(' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
    let mcp = ("mcp.method.name", "tools/call");
    let (kind, marks) = match kind {
        "agent" => (1, vec![("gen_ai.operation.name", "execute_tool")]),
        "page" => (1, vec![("gen_ai.operation.name", "execute_tool"), ("toolwatch.outcome", "ok")]),
        "client" => (3, vec![mcp]),
        "server" => (2, vec![mcp]),
        "request" => (
            2,
            vec![
                mcp,
                ("fastmcp.server.name", "a"),
                ("fastmcp.span.seam", "true"),
                ("fastmcp.provider.type", "FastMCPProvider"),
            ],
        ),
        "delegate" => (1, vec![mcp, ("fastmcp.provider.type", "FastMCPProvider")]),
        "mounted" => (2, vec![mcp, ("fastmcp.server.name", "b"), ("fastmcp.provider.type", "LocalProvider")]),
        "traceloop" => (1, vec![("traceloop.span.kind", "tool")]),
        _ => (2, vec![]),
    };
    let name = (tool != "-").then(|| ("gen_ai.tool.name".into(), tool.to_owned().into()));
    Span {
        trace_id: [1; 16],
        span_id: [id.parse().unwrap(); 8],
        parent_span_id: Some([parent.parse().unwrap(); 8]),
        kind,
        start: NOW,
        end: NOW,
        attributes: marks.into_iter().map(|(key, value)| (key.into(), value.into())).chain(name).collect(),
        ..Span::default()
    }
}

const NOW: u64 = 1_800_000_000_000_000_000;

/// The ids of the spans that become calls. `served` have a child that another collector stored as a call.
fn calls(requests: &[&[&str]], served: &[u8]) -> Vec<u8> {
    let (layers, sender) = (Layers::default(), Sender { now: NOW, retention_days: 30, ..Sender::default() });
    let mut prepared = Vec::new();
    for request in requests {
        let scope = ("".into(), "".into(), request.iter().map(|line| span(line)).collect());
        let mut groups = vec![SpanGroup { resource: Vec::new(), scopes: vec![scope] }];
        layers.assign(&mut groups, &sender);
        prepared.push(prepare(groups, &sender).unwrap());
        assert_eq!(prepared.last().unwrap().accepted, request.len() as u64, "every span is stored at once");
    }
    let served = served.iter().map(|id| ([1; 16], [*id; 8])).collect();
    prepared.extend(layers.conclude(layers.take_due(Layers::end()), served));
    assert_eq!(layers.state().reserve_bytes, 0);
    let rows = prepared.iter().flat_map(|prepared| rows::decode(&prepared.record).unwrap());
    let mut ids: Vec<_> =
        rows.filter(|row| row.table == Table::Calls).map(|row| row.value(Column::SpanId)[0]).collect();
    ids.sort_unstable();
    ids.dedup();
    ids
}

#[test]
fn each_call_counts_once_by_its_best_span_whichever_process_reports_first() {
    // The caller's spans and the server's, each in the order in which they end.
    let cases: [(&[&str], &[&str], &[u8]); 11] = [
        (&["2 1 client w_f", "1 0 client w_f"], &["5 4 mounted f", "4 3 delegate -", "3 2 request w_f"], &[3]),
        (&["2 1 client f", "1 0 client f"], &[], &[1]),
        (&["1 0 client -"], &[], &[]),
        (&["2 1 client f", "1 0 agent mcp__weather__f"], &["3 2 server f"], &[3]),
        (&["2 1 client f", "1 0 agent f"], &[], &[2]),
        (&["2 1 http -", "1 0 client f"], &["4 3 server f", "3 2 http -"], &[4]),
        (&["1 0 client f"], &["2 1 traceloop f"], &[2]),
        // Three calls side by side, of which one never reaches the server.
        (
            &["2 1 client f", "3 1 client f", "4 1 client f", "1 0 http -"],
            &["5 2 server f", "6 3 server f"],
            &[4, 5, 6],
        ),
        // A tool that calls another, and a page's tool that calls a server's of its own name.
        (&["2 1 client f", "1 0 server plan_f"], &["3 2 server f"], &[1, 3]),
        (&["1 0 page f"], &["2 1 server f"], &[1, 2]),
        (&[], &["2 1 mounted f"], &[2]),
    ];
    for (caller, server, expected) in cases {
        let all = [server, caller].concat();
        let singly: Vec<_> = all.chunks(1).collect();
        for requests in [&[caller, server][..], &[server, caller], &[&all], &singly, &[caller, server, caller, server]]
        {
            assert_eq!(calls(requests, &[]), expected, "{requests:?}");
        }
    }
}

#[test]
fn a_span_that_was_counted_stands_when_a_better_one_follows() {
    assert_eq!(calls(&[&["1 0 agent f"], &["2 1 server f"]], &[]), [1]);
}

#[test]
fn a_client_gives_way_to_a_server_that_reported_to_another_collector() {
    assert!(calls(&[&["2 1 client f", "1 0 client f"]], &[2]).is_empty());
}

#[test]
fn parents_that_form_a_circle_lose_no_call() {
    assert_eq!(calls(&[&["1 2 server f", "2 1 server f"]], &[]).len(), 1);
}
