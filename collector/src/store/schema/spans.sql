-- Migration 1, first part: what the collector writes.
--
-- Every statement can run twice. `{on_cluster}`, `{local}`, `{replicated}` and `{durable}` are
-- filled in by store/topology.rs. A `shard by` line gives the table a Distributed one on a
-- cluster, and a `retain` line names the retention setting and the column that it applies to.

-- shard by cityHash64(trace_id)
-- retain calls by time
CREATE TABLE IF NOT EXISTS calls{local} {on_cluster}
(
    time DateTime64(9, 'UTC') CODEC(Delta, ZSTD(1)),
    duration_ns UInt64 CODEC(GCD, T64, ZSTD(1)),
    trace_id FixedString(16) CODEC(NONE),
    span_id FixedString(8) CODEC(NONE),
    parent_span_id String CODEC(ZSTD(1)),
    app LowCardinality(String) CODEC(ZSTD(1)),
    environment LowCardinality(String) CODEC(ZSTD(1)),
    release LowCardinality(String) CODEC(ZSTD(1)),
    device Enum8('glasses' = 0, 'mobile' = 1, 'desktop' = 2, 'server' = 3, 'other' = 4) CODEC(ZSTD(1)),
    tool LowCardinality(String) CODEC(ZSTD(1)),
    session String CODEC(ZSTD(1)),
    path LowCardinality(String) CODEC(ZSTD(1)),
    -- Arrived more than five minutes after it ended: counts in no alert.
    late Bool CODEC(ZSTD(1)),
    name LowCardinality(String) CODEC(ZSTD(1)),
    kind UInt8 CODEC(ZSTD(1)),
    status_code UInt8 CODEC(ZSTD(1)),
    status_message String CODEC(ZSTD(1)),
    -- JSON: {"attributes": {}, "scope_name": "", "scope_version": ""}
    resource LowCardinality(String) CODEC(ZSTD(1)),
    -- Empty, or JSON: {"trace_state": "", "events": [], "links": []}
    extra String CODEC(ZSTD(1)),
    other_attributes Map(LowCardinality(String), String) CODEC(ZSTD(1)),
    outcome Enum8('ok' = 0, 'stale' = 1, 'deadline_missed' = 2, 'cancelled' = 3, 'abandoned' = 4,
        'invalid_input' = 5, 'thrown' = 6, 'handled' = 7, 'returned_error' = 8) CODEC(ZSTD(1)),
    validation Enum8('unchecked' = 0, 'passed' = 1, 'coerced' = 2, 'failed' = 3) CODEC(ZSTD(1)),
    validation_pointer String CODEC(ZSTD(1)),
    validation_keyword String CODEC(ZSTD(1)),
    -- How many calls this row stands for: count with sum(weight).
    weight Float32 CODEC(ZSTD(1)),
    spends_budget Bool CODEC(ZSTD(1)),
    -- Spanned a page freeze: left out of latency.
    frozen Bool CODEC(ZSTD(1)),
    -- 0 when the call has no deadline.
    deadline_ms UInt32 CODEC(ZSTD(1)),
    route LowCardinality(String) CODEC(ZSTD(1)),
    registered_path LowCardinality(String) CODEC(ZSTD(1)),
    -- -1 when not reported.
    result_size Int32 CODEC(T64, ZSTD(1)),
    result_is_error Bool CODEC(ZSTD(1)),
    result_non_text Bool CODEC(ZSTD(1)),
    result_next_action Bool CODEC(ZSTD(1)),
    error_type LowCardinality(String) CODEC(ZSTD(1)),
    error_message String CODEC(ZSTD(1)),
    error_stack String CODEC(ZSTD(1)),
    -- Hash of the tool, the error's type and its message without ids. 0 for `ok`.
    error_group UInt64 CODEC(ZSTD(1)),
    attributes Map(String, String) ALIAS mapUpdate(mapFilter((k, v) -> v != '', map(
        'gen_ai.operation.name', 'execute_tool',
        'gen_ai.tool.name', toString(tool),
        'toolwatch.outcome', toString(outcome),
        'toolwatch.validation', toString(validation),
        'toolwatch.validation.pointer', validation_pointer,
        'toolwatch.validation.keyword', validation_keyword,
        'session.id', session,
        'url.path', toString(path),
        'url.template', toString(route),
        'toolwatch.registered_path', toString(registered_path),
        'toolwatch.sample_weight', if(weight = 1, '', toString(weight)),
        'toolwatch.frozen', if(frozen, 'true', ''),
        'toolwatch.result.size', if(result_size < 0, '', toString(result_size)),
        'toolwatch.result.is_error', if(result_is_error, 'true', ''),
        'toolwatch.result.non_text', if(result_non_text, 'true', ''),
        'toolwatch.result.next_action', if(result_next_action, 'true', ''),
        'error.type', toString(error_type),
        'exception.message', error_message,
        'exception.stacktrace', error_stack)), CAST(other_attributes, 'Map(String, String)')),
    INDEX by_trace trace_id TYPE bloom_filter(0.025) GRANULARITY 1,
    INDEX by_session session TYPE bloom_filter(0.025) GRANULARITY 1
)
ENGINE = {replicated}ReplacingMergeTree
PARTITION BY toDate(time)
PRIMARY KEY (app, tool, time)
ORDER BY (app, tool, time, span_id, trace_id)
SETTINGS {durable};

-- Every span that is not a call: the SDK's own records, and backend spans.
-- shard by cityHash64(trace_id)
-- retain calls by time
CREATE TABLE IF NOT EXISTS spans{local} {on_cluster}
(
    time DateTime64(9, 'UTC') CODEC(Delta, ZSTD(1)),
    duration_ns UInt64 CODEC(GCD, T64, ZSTD(1)),
    trace_id FixedString(16) CODEC(LZ4),
    span_id FixedString(8) CODEC(NONE),
    parent_span_id String CODEC(ZSTD(1)),
    app LowCardinality(String) CODEC(ZSTD(1)),
    environment LowCardinality(String) CODEC(ZSTD(1)),
    release LowCardinality(String) CODEC(ZSTD(1)),
    device Enum8('glasses' = 0, 'mobile' = 1, 'desktop' = 2, 'server' = 3, 'other' = 4) CODEC(ZSTD(1)),
    tool LowCardinality(String) CODEC(ZSTD(1)),
    session String CODEC(ZSTD(1)),
    path LowCardinality(String) CODEC(ZSTD(1)),
    late Bool CODEC(ZSTD(1)),
    name LowCardinality(String) CODEC(ZSTD(1)),
    kind UInt8 CODEC(ZSTD(1)),
    status_code UInt8 CODEC(ZSTD(1)),
    status_message String CODEC(ZSTD(1)),
    resource LowCardinality(String) CODEC(ZSTD(1)),
    extra String CODEC(ZSTD(1)),
    other_attributes Map(LowCardinality(String), String) CODEC(ZSTD(1)),
    record Enum8('other' = 0, 'page' = 1, 'register' = 2, 'unregister' = 3, 'late_result' = 4, 'drops' = 5) CODEC(ZSTD(1)),
    attributes Map(String, String) ALIAS mapUpdate(mapFilter((k, v) -> v != '', map(
        'gen_ai.tool.name', toString(tool),
        'session.id', session,
        'url.path', toString(path))), CAST(other_attributes, 'Map(String, String)')),
    INDEX by_trace trace_id TYPE bloom_filter(0.025) GRANULARITY 1,
    INDEX by_session session TYPE bloom_filter(0.025) GRANULARITY 1
)
ENGINE = {replicated}ReplacingMergeTree
PARTITION BY toDate(time)
PRIMARY KEY (app, record, time)
ORDER BY (app, record, time, span_id, trace_id)
SETTINGS {durable};

-- A hash of every stored span's identity, kept for over a day so that a retry is recognised.
-- `second` is the span's end on the device's own clock, which a retry does not change.
-- shard by id
CREATE TABLE IF NOT EXISTS seen{local} {on_cluster}
(
    second UInt32 CODEC(LZ4),
    id UInt64 CODEC(NONE),
    stored DateTime('UTC') DEFAULT now() CODEC(LZ4)
)
ENGINE = {replicated}MergeTree
PARTITION BY toStartOfHour(stored)
ORDER BY second
TTL stored + INTERVAL 25 HOUR
SETTINGS {durable};

-- The shape of the OpenTelemetry ClickHouse exporter's table, for readers that know it.
CREATE VIEW IF NOT EXISTS otel_traces {on_cluster} AS
SELECT
    time AS Timestamp,
    lower(hex(trace_id)) AS TraceId,
    lower(hex(span_id)) AS SpanId,
    lower(hex(parent_span_id)) AS ParentSpanId,
    JSONExtractString(extra, 'trace_state') AS TraceState,
    name AS SpanName,
    ['Unspecified', 'Internal', 'Server', 'Client', 'Producer', 'Consumer'][kind + 1] AS SpanKind,
    app AS ServiceName,
    JSONExtract(toString(resource), 'attributes', 'Map(String, String)') AS ResourceAttributes,
    JSONExtractString(resource, 'scope_name') AS ScopeName,
    JSONExtractString(resource, 'scope_version') AS ScopeVersion,
    attributes AS SpanAttributes,
    duration_ns AS Duration,
    ['Unset', 'Ok', 'Error'][status_code + 1] AS StatusCode,
    status_message AS StatusMessage,
    arrayMap(e -> fromUnixTimestamp64Nano(JSONExtractInt(e, 'time'), 'UTC'), JSONExtractArrayRaw(extra, 'events')) AS `Events.Timestamp`,
    arrayMap(e -> JSONExtractString(e, 'name'), JSONExtractArrayRaw(extra, 'events')) AS `Events.Name`,
    arrayMap(e -> JSONExtract(e, 'attributes', 'Map(String, String)'), JSONExtractArrayRaw(extra, 'events')) AS `Events.Attributes`,
    arrayMap(l -> JSONExtractString(l, 'trace_id'), JSONExtractArrayRaw(extra, 'links')) AS `Links.TraceId`,
    arrayMap(l -> JSONExtractString(l, 'span_id'), JSONExtractArrayRaw(extra, 'links')) AS `Links.SpanId`,
    arrayMap(l -> JSONExtractString(l, 'trace_state'), JSONExtractArrayRaw(extra, 'links')) AS `Links.TraceState`,
    arrayMap(l -> JSONExtract(l, 'attributes', 'Map(String, String)'), JSONExtractArrayRaw(extra, 'links')) AS `Links.Attributes`
FROM
(
    SELECT time, trace_id, span_id, parent_span_id, name, kind, app, resource, extra, attributes, duration_ns, status_code, status_message
    FROM {database}.calls
    UNION ALL
    SELECT time, trace_id, span_id, parent_span_id, name, kind, app, resource, extra, attributes, duration_ns, status_code, status_message
    FROM {database}.spans
);
