-- Migration 2: every row names the batch that brought it, and every rollup the batches that it holds.
-- It also adds the user, language and client. docs/architecture.md has the rules for schema files.

ALTER TABLE calls{local} {on_cluster}
    -- The spool that the row came through, and its batch there. Both are 0 in rows of release 0.1.0.
    ADD COLUMN IF NOT EXISTS writer UInt32 CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS batch UInt32 CODEC(Delta, ZSTD(1)),
    -- Written by a mend or a restore, which feed the rollups themselves. Views pass over it.
    ADD COLUMN IF NOT EXISTS mended Bool CODEC(ZSTD(1)),
    -- Release 0.1.0 leaves the id among the attributes.
    ADD COLUMN IF NOT EXISTS user String DEFAULT arrayFirst(id -> id != '', [other_attributes['user.id'], other_attributes['enduser.id'], JSONExtractString(toString(resource), 'attributes', 'user.id'), JSONExtractString(toString(resource), 'attributes', 'enduser.id')]) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS language LowCardinality(String) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS client LowCardinality(String) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS result_empty Bool CODEC(ZSTD(1)),
    -- How many visits this call's visit stands for. 0 if sampling may have taken some of its calls.
    ADD COLUMN IF NOT EXISTS visit_weight Float32 DEFAULT least(1000, greatest(0, ifNotFinite(toFloat32OrDefault(other_attributes['toolwatch.visit_weight'], toFloat32(1)), 1))) CODEC(ZSTD(1)),
    -- The group that release 0.1.0 gives this error. 0 in that release's own rows, where it is `error_group`.
    ADD COLUMN IF NOT EXISTS error_group_v1 UInt64 CODEC(ZSTD(1)),
    -- For one visit in 32, a copy of what goals and paths read. A long range is estimated from this column alone.
    ADD COLUMN IF NOT EXISTS drawn Array(Tuple(DateTime64(9, 'UTC'), String, String, String, String, String, String, String, String, Bool, Float32, Float32, UInt64, UInt64))
        MATERIALIZED arrayResize([(time, environment, release, toString(device), language, client, tool, session, toString(outcome), result_empty, weight, visit_weight, error_group, error_group_v1)], if(session = '', cityHash64(toUnixTimestamp64Nano(time)), cityHash64(session)) % 32 = 0) CODEC(ZSTD(1)),
    ADD INDEX IF NOT EXISTS by_batch batch TYPE minmax GRANULARITY 1;

ALTER TABLE spans{local} {on_cluster}
    ADD COLUMN IF NOT EXISTS writer UInt32 CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS batch UInt32 CODEC(Delta, ZSTD(1)),
    ADD COLUMN IF NOT EXISTS mended Bool CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS user String DEFAULT arrayFirst(id -> id != '', [other_attributes['user.id'], other_attributes['enduser.id'], JSONExtractString(toString(resource), 'attributes', 'user.id'), JSONExtractString(toString(resource), 'attributes', 'enduser.id')]) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS language LowCardinality(String) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS client LowCardinality(String) CODEC(ZSTD(1)),
    ADD INDEX IF NOT EXISTS by_batch batch TYPE minmax GRANULARITY 1;

ALTER TABLE calls{local} {on_cluster}
    MODIFY COLUMN attributes Map(String, String) ALIAS mapUpdate(mapFilter((k, v) -> v != '', map(
        'gen_ai.operation.name', 'execute_tool',
        'gen_ai.tool.name', toString(tool),
        'toolwatch.outcome', toString(outcome),
        'toolwatch.validation', toString(validation),
        'toolwatch.validation.pointer', validation_pointer,
        'toolwatch.validation.keyword', validation_keyword,
        'session.id', session,
        'user.id', user,
        'url.path', toString(path),
        'url.template', toString(route),
        'toolwatch.registered_path', toString(registered_path),
        'toolwatch.sample_weight', if(weight = 1, '', toString(weight)),
        'toolwatch.frozen', if(frozen, 'true', ''),
        'toolwatch.result.size', if(result_size < 0, '', toString(result_size)),
        'toolwatch.result.is_error', if(result_is_error, 'true', ''),
        'toolwatch.result.non_text', if(result_non_text, 'true', ''),
        'toolwatch.result.next_action', if(result_next_action, 'true', ''),
        'toolwatch.result.empty', if(result_empty, 'true', ''),
        'error.type', toString(error_type),
        'exception.message', error_message,
        'exception.stacktrace', error_stack)), CAST(other_attributes, 'Map(String, String)'));

ALTER TABLE spans{local} {on_cluster}
    MODIFY COLUMN attributes Map(String, String) ALIAS mapUpdate(mapFilter((k, v) -> v != '', map(
        'gen_ai.tool.name', toString(tool),
        'session.id', session,
        'user.id', user,
        'url.path', toString(path))), CAST(other_attributes, 'Map(String, String)'));

-- A row with a batch is that batch's claim on a span: see store/claims.rs. One without says that the span is stored.
ALTER TABLE seen{local} {on_cluster}
    ADD COLUMN IF NOT EXISTS writer UInt32 CODEC(LZ4),
    ADD COLUMN IF NOT EXISTS batch UInt32 CODEC(LZ4);

-- What `toolwatch erase` removed, as hashes, so that copies that are still on their way are dropped.
-- `until` is the last Unix second to which an erasure applies.
-- shard by key
CREATE TABLE IF NOT EXISTS erased{local} {on_cluster}
(
    key UInt64,
    until UInt32,
    recorded DateTime('UTC') DEFAULT now()
)
ENGINE = {replicated}MergeTree
ORDER BY recorded
SETTINGS {durable};

-- `marks` holds, for each writer, the last of its batches that the row counts.
-- `deadline_band` keeps deadlines that differ by over 6% in separate rows, so that a rare long one hides no usual one.
ALTER TABLE calls_daily{local} {on_cluster}
    ADD COLUMN IF NOT EXISTS marks SimpleAggregateFunction(maxMap, Map(UInt32, UInt32)) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS empty_calls SimpleAggregateFunction(sum, Float64),
    ADD COLUMN IF NOT EXISTS language LowCardinality(String),
    ADD COLUMN IF NOT EXISTS client LowCardinality(String),
    ADD COLUMN IF NOT EXISTS deadline_band UInt16,
    MODIFY ORDER BY (app, tool, hour, environment, release, device, outcome, validation, spends_budget, language, client, deadline_band);

ALTER TABLE calls_hourly{local} {on_cluster}
    ADD COLUMN IF NOT EXISTS marks SimpleAggregateFunction(maxMap, Map(UInt32, UInt32)) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS empty_calls SimpleAggregateFunction(sum, Float64),
    ADD COLUMN IF NOT EXISTS language LowCardinality(String),
    ADD COLUMN IF NOT EXISTS client LowCardinality(String),
    ADD COLUMN IF NOT EXISTS mended SimpleAggregateFunction(max, Bool),
    ADD COLUMN IF NOT EXISTS deadline_band UInt16,
    MODIFY ORDER BY (app, tool, hour, environment, release, device, outcome, validation, spends_budget, language, client, deadline_band);

ALTER TABLE problems_hourly{local} {on_cluster}
    ADD COLUMN IF NOT EXISTS marks SimpleAggregateFunction(maxMap, Map(UInt32, UInt32)) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS language LowCardinality(String),
    ADD COLUMN IF NOT EXISTS client LowCardinality(String),
    ADD COLUMN IF NOT EXISTS error_group_v1 UInt64,
    MODIFY ORDER BY (app, tool, hour, error_group, environment, release, device, outcome, error_type, field, keyword, bad_input, language, client, error_group_v1);

ALTER TABLE tool_events_hourly{local} {on_cluster}
    ADD COLUMN IF NOT EXISTS marks SimpleAggregateFunction(maxMap, Map(UInt32, UInt32)) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS language LowCardinality(String),
    ADD COLUMN IF NOT EXISTS client LowCardinality(String),
    MODIFY ORDER BY (app, tool, hour, environment, release, device, event, fingerprint, scoped, language, client);

-- A sketch takes the same session twice without harm, and so needs no marks.
ALTER TABLE visits{local} {on_cluster}
    ADD COLUMN IF NOT EXISTS language LowCardinality(String),
    ADD COLUMN IF NOT EXISTS client LowCardinality(String),
    MODIFY ORDER BY (hours, start, app, environment, release, device, stage, language, client);

-- These two have no partitions, so a part would hardly ever expire whole.
ALTER TABLE descriptors{local} {on_cluster} MODIFY SETTING ttl_only_drop_parts = 0;

ALTER TABLE source_maps{local} {on_cluster} MODIFY SETTING ttl_only_drop_parts = 0;

-- A collector of release 0.1.0 replays a batch under its token, which must outlast that collector's absence.
ALTER TABLE calls{local} {on_cluster} MODIFY SETTING {token_life};

ALTER TABLE spans{local} {on_cluster} MODIFY SETTING {token_life};

ALTER TABLE calls_hourly{local} {on_cluster} MODIFY SETTING {token_life};

ALTER TABLE calls_daily{local} {on_cluster} MODIFY SETTING {token_life};

ALTER TABLE problems_hourly{local} {on_cluster} MODIFY SETTING {token_life};

ALTER TABLE tool_events_hourly{local} {on_cluster} MODIFY SETTING {token_life};

ALTER TABLE calls_daily_view {on_cluster} MODIFY QUERY
SELECT
    toStartOfDay(hour) AS hour,
    app, environment, tool, release, device, outcome, validation, spends_budget, language, client, deadline_band,
    calls, latency_ms, latency_buckets, squared_weights, is_error_calls, non_text_calls, empty_calls,
    home_calls, away_calls, longest_deadline_ms, first_seen, last_seen, marks
FROM {database}.calls_hourly{local}
WHERE NOT mended;

ALTER TABLE calls_hourly_view {on_cluster} MODIFY QUERY
SELECT
    toStartOfHour(toDateTime(time, 'UTC')) AS hour,
    app, environment, tool, release, device, outcome, validation, spends_budget, language, client,
    toUInt16(40 * log10(deadline_ms + 1)) AS deadline_band,
    sum(weight) AS calls,
    quantilesBFloat16WeightedStateIf(0.5, 0.95, 0.99)(duration_ns / 1e6, toUInt64(round(weight * 100)), NOT frozen) AS latency_ms,
    sumResampleState(0, 27, 1)(if(frozen, 0., toFloat64(weight)), toUInt8(least(26, 5 * log10(greatest(duration_ns / 1e6, 0.7)) + 1.000001))) AS latency_buckets,
    sum(weight * weight) AS squared_weights,
    sumIf(weight, result_is_error) AS is_error_calls,
    sumIf(weight, result_non_text) AS non_text_calls,
    sumIf(weight, result_empty) AS empty_calls,
    sumIf(weight, registered_path != '' AND path = registered_path) AS home_calls,
    sumIf(weight, registered_path != '' AND path != '' AND path != registered_path) AS away_calls,
    max(deadline_ms) AS longest_deadline_ms,
    min(time) AS first_seen,
    max(time) AS last_seen,
    map(writer, batch) AS marks
FROM {database}.calls{local}
WHERE NOT mended
GROUP BY hour, app, environment, tool, release, device, outcome, validation, spends_budget, language, client, deadline_band, writer, batch;

ALTER TABLE problems_hourly_view {on_cluster} MODIFY QUERY
SELECT
    toStartOfHour(toDateTime(time, 'UTC')) AS hour,
    app, environment, tool, release, device, outcome, error_group, error_group_v1, error_type, language, client,
    replaceRegexpAll(validation_pointer, '/[0-9]+\\b', '/*') AS field,
    validation_keyword AS keyword,
    validation = 'failed' AS bad_input,
    sum(weight) AS calls,
    min(time) AS first_seen,
    max(time) AS last_seen,
    map(writer, batch) AS marks
FROM {database}.calls{local}
WHERE NOT mended AND (outcome != 'ok' OR validation = 'failed')
GROUP BY hour, app, environment, tool, release, device, outcome, error_group, error_group_v1, error_type, language, client, field, keyword, bad_input, writer, batch;

ALTER TABLE tool_events_hourly{local} {on_cluster}
    MODIFY COLUMN event Enum8('registered' = 0, 'failed' = 1, 'unmonitored' = 2, 'late_success' = 3, 'late_read' = 4, 'late_failure' = 5, 'unlisted' = 6);

ALTER TABLE tool_events_hourly_view {on_cluster} MODIFY QUERY
SELECT
    toStartOfHour(toDateTime(time, 'UTC')) AS hour,
    app, environment, tool, release, device, language, client,
    multiIf(
        record = 'late_result' AND other_attributes['toolwatch.late.outcome'] != 'ok', 'late_failure',
        record = 'late_result' AND other_attributes['toolwatch.read_only'] = 'true', 'late_read',
        record = 'late_result', 'late_success',
        other_attributes['toolwatch.registration'] IN ('failed', 'unmonitored', 'unlisted'), other_attributes['toolwatch.registration'],
        'registered') AS event,
    if(other_attributes['toolwatch.descriptor.fingerprint'] = '' AND other_attributes['toolwatch.descriptor'] != '',
        lower(hex(cityHash64(other_attributes['toolwatch.descriptor']))),
        other_attributes['toolwatch.descriptor.fingerprint']) AS fingerprint,
    other_attributes['toolwatch.scoped'] = 'true' AS scoped,
    count() AS events,
    min(time) AS first_seen,
    max(time) AS last_seen,
    map(writer, batch) AS marks
FROM {database}.spans{local}
WHERE NOT mended AND record IN ('register', 'late_result') AND tool != ''
GROUP BY hour, app, environment, tool, release, device, language, client, event, fingerprint, scoped, writer, batch;

ALTER TABLE descriptors_view {on_cluster} MODIFY QUERY
SELECT
    app, tool,
    if(other_attributes['toolwatch.descriptor.fingerprint'] = '' AND other_attributes['toolwatch.descriptor'] != '',
        lower(hex(cityHash64(other_attributes['toolwatch.descriptor']))),
        other_attributes['toolwatch.descriptor.fingerprint']) AS fingerprint,
    any(other_attributes['toolwatch.descriptor']) AS descriptor,
    toStartOfHour(toDateTime(max(time), 'UTC')) AS hour
FROM {database}.spans{local}
WHERE NOT mended AND record = 'register' AND other_attributes['toolwatch.descriptor'] != ''
GROUP BY app, tool, fingerprint;

ALTER TABLE visits_from_spans_view {on_cluster} MODIFY QUERY
SELECT
    hours, if(hours = 24, toStartOfDay(hour), hour) AS start,
    app, environment, release, device, language, client, stage, sessions
FROM
(
    SELECT
        toStartOfHour(toDateTime(time, 'UTC')) AS hour,
        app, environment, release, device, language, client,
        multiIf(record = 'register' AND other_attributes['toolwatch.registration'] != 'failed', 2,
            record = 'register' OR other_attributes['toolwatch.host'] NOT IN ('', 'none'), 1, 0) AS stage,
        uniqCombinedState(15)(session) AS sessions
    FROM {database}.spans{local}
    WHERE NOT mended AND record IN ('page', 'register') AND session != ''
    GROUP BY hour, app, environment, release, device, language, client, stage
)
ARRAY JOIN [1, 24] AS hours;

ALTER TABLE visits_from_calls_view {on_cluster} MODIFY QUERY
SELECT
    hours, if(hours = 24, toStartOfDay(hour), hour) AS start,
    app, environment, release, device, language, client, stage, sessions
FROM
(
    SELECT
        toStartOfHour(toDateTime(time, 'UTC')) AS hour,
        app, environment, release, device, language, client,
        3 AS stage,
        uniqCombinedState(15)(session) AS sessions
    FROM {database}.calls{local}
    WHERE NOT mended AND session != '' AND device != 'server'
    GROUP BY hour, app, environment, release, device, language, client, stage
)
ARRAY JOIN [1, 24] AS hours;
