-- Migration 1, second part: what is derived for reading. The placeholders are those of spans.sql.
--
-- These tables outlive the raw rows and are not touched by an erasure, so none of them holds a
-- session id, a path or an error message. The parts of a range that are not whole hours are read
-- from the raw rows by store/read/sql/source_*.sql, which must derive the same columns.

-- shard by rand()
-- retain rollups by hour
CREATE TABLE IF NOT EXISTS calls_hourly{local} {on_cluster}
(
    hour DateTime('UTC'),
    app LowCardinality(String),
    environment LowCardinality(String),
    tool LowCardinality(String),
    release LowCardinality(String),
    device Enum8('glasses' = 0, 'mobile' = 1, 'desktop' = 2, 'server' = 3, 'other' = 4),
    outcome Enum8('ok' = 0, 'stale' = 1, 'deadline_missed' = 2, 'cancelled' = 3, 'abandoned' = 4,
        'invalid_input' = 5, 'thrown' = 6, 'handled' = 7, 'returned_error' = 8),
    validation Enum8('unchecked' = 0, 'passed' = 1, 'coerced' = 2, 'failed' = 3),
    spends_budget Bool,
    calls SimpleAggregateFunction(sum, Float64),
    -- Weights are in hundredths, since the function takes whole numbers.
    latency_ms AggregateFunction(quantilesBFloat16Weighted(0.5, 0.95, 0.99), Float64, UInt64) CODEC(ZSTD(1)),
    -- Bucket i ends at 10^(i/5) ms, and the last one has no end.
    latency_buckets AggregateFunction(sumResample(0, 27, 1), Float64, UInt8),
    -- Tells how much evidence a weighted count rests on.
    squared_weights SimpleAggregateFunction(sum, Float64),
    is_error_calls SimpleAggregateFunction(sum, Float64),
    non_text_calls SimpleAggregateFunction(sum, Float64),
    -- Calls on the path that registered the tool, and on any other.
    home_calls SimpleAggregateFunction(sum, Float64),
    away_calls SimpleAggregateFunction(sum, Float64),
    longest_deadline_ms SimpleAggregateFunction(max, UInt32),
    first_seen SimpleAggregateFunction(min, DateTime64(9, 'UTC')),
    last_seen SimpleAggregateFunction(max, DateTime64(9, 'UTC'))
)
ENGINE = {replicated}AggregatingMergeTree
PARTITION BY toYYYYMM(hour)
ORDER BY (app, tool, hour, environment, release, device, outcome, validation, spends_budget)
SETTINGS index_granularity = 1024, {durable};

CREATE MATERIALIZED VIEW IF NOT EXISTS calls_hourly_view {on_cluster} TO {database}.calls_hourly{local} AS
SELECT
    toStartOfHour(toDateTime(time, 'UTC')) AS hour,
    app, environment, tool, release, device, outcome, validation, spends_budget,
    sum(weight) AS calls,
    quantilesBFloat16WeightedStateIf(0.5, 0.95, 0.99)(duration_ns / 1e6, toUInt64(round(weight * 100)), NOT frozen) AS latency_ms,
    sumResampleState(0, 27, 1)(if(frozen, 0., toFloat64(weight)), toUInt8(least(26, 5 * log10(greatest(duration_ns / 1e6, 0.7)) + 1.000001))) AS latency_buckets,
    sum(weight * weight) AS squared_weights,
    sumIf(weight, result_is_error) AS is_error_calls,
    sumIf(weight, result_non_text) AS non_text_calls,
    sumIf(weight, registered_path != '' AND path = registered_path) AS home_calls,
    sumIf(weight, registered_path != '' AND path != '' AND path != registered_path) AS away_calls,
    max(deadline_ms) AS longest_deadline_ms,
    min(time) AS first_seen,
    max(time) AS last_seen
FROM {database}.calls{local}
GROUP BY hour, app, environment, tool, release, device, outcome, validation, spends_budget;

-- The same by the day in UTC, which `hour` then starts. It is fed with rows that are already summed.
-- shard by rand()
-- retain rollups by hour
CREATE TABLE IF NOT EXISTS calls_daily{local} {on_cluster} AS {database}.calls_hourly{local}
ENGINE = {replicated}AggregatingMergeTree
PARTITION BY toYYYYMM(hour)
ORDER BY (app, tool, hour, environment, release, device, outcome, validation, spends_budget)
SETTINGS index_granularity = 1024, {durable};

CREATE MATERIALIZED VIEW IF NOT EXISTS calls_daily_view {on_cluster} TO {database}.calls_daily{local} AS
SELECT * REPLACE (toStartOfDay(hour) AS hour) FROM {database}.calls_hourly{local};

-- Calls that did not end well or had bad input.
-- shard by rand()
-- retain rollups by hour
CREATE TABLE IF NOT EXISTS problems_hourly{local} {on_cluster}
(
    hour DateTime('UTC'),
    app LowCardinality(String),
    environment LowCardinality(String),
    tool LowCardinality(String),
    release LowCardinality(String),
    device Enum8('glasses' = 0, 'mobile' = 1, 'desktop' = 2, 'server' = 3, 'other' = 4),
    outcome Enum8('ok' = 0, 'stale' = 1, 'deadline_missed' = 2, 'cancelled' = 3, 'abandoned' = 4,
        'invalid_input' = 5, 'thrown' = 6, 'handled' = 7, 'returned_error' = 8),
    error_group UInt64,
    error_type LowCardinality(String),
    -- The JSON pointer, with a star for each array index.
    field LowCardinality(String),
    keyword LowCardinality(String),
    bad_input Bool,
    calls SimpleAggregateFunction(sum, Float64),
    first_seen SimpleAggregateFunction(min, DateTime64(9, 'UTC')),
    last_seen SimpleAggregateFunction(max, DateTime64(9, 'UTC'))
)
ENGINE = {replicated}AggregatingMergeTree
PARTITION BY toYYYYMM(hour)
ORDER BY (app, tool, hour, error_group, environment, release, device, outcome, error_type, field, keyword, bad_input)
SETTINGS {durable};

CREATE MATERIALIZED VIEW IF NOT EXISTS problems_hourly_view {on_cluster} TO {database}.problems_hourly{local} AS
SELECT
    toStartOfHour(toDateTime(time, 'UTC')) AS hour,
    app, environment, tool, release, device, outcome, error_group, error_type,
    replaceRegexpAll(validation_pointer, '/[0-9]+\\b', '/*') AS field,
    validation_keyword AS keyword,
    validation = 'failed' AS bad_input,
    sum(weight) AS calls,
    min(time) AS first_seen,
    max(time) AS last_seen
FROM {database}.calls{local}
WHERE (outcome != 'ok' OR validation = 'failed')
GROUP BY hour, app, environment, tool, release, device, outcome, error_group, error_type, field, keyword, bad_input;

-- Registrations and late results.
-- shard by rand()
-- retain rollups by hour
CREATE TABLE IF NOT EXISTS tool_events_hourly{local} {on_cluster}
(
    hour DateTime('UTC'),
    app LowCardinality(String),
    environment LowCardinality(String),
    tool LowCardinality(String),
    release LowCardinality(String),
    device Enum8('glasses' = 0, 'mobile' = 1, 'desktop' = 2, 'server' = 3, 'other' = 4),
    event Enum8('registered' = 0, 'failed' = 1, 'unmonitored' = 2, 'late_success' = 3, 'late_read' = 4, 'late_failure' = 5),
    fingerprint LowCardinality(String),
    scoped Bool,
    events SimpleAggregateFunction(sum, UInt64),
    first_seen SimpleAggregateFunction(min, DateTime64(9, 'UTC')),
    last_seen SimpleAggregateFunction(max, DateTime64(9, 'UTC'))
)
ENGINE = {replicated}AggregatingMergeTree
PARTITION BY toYYYYMM(hour)
ORDER BY (app, tool, hour, environment, release, device, event, fingerprint, scoped)
SETTINGS {durable};

CREATE MATERIALIZED VIEW IF NOT EXISTS tool_events_hourly_view {on_cluster} TO {database}.tool_events_hourly{local} AS
SELECT
    toStartOfHour(toDateTime(time, 'UTC')) AS hour,
    app, environment, tool, release, device,
    multiIf(
        record = 'late_result' AND other_attributes['toolwatch.late.outcome'] != 'ok', 'late_failure',
        record = 'late_result' AND other_attributes['toolwatch.read_only'] = 'true', 'late_read',
        record = 'late_result', 'late_success',
        other_attributes['toolwatch.registration'] = 'failed', 'failed',
        other_attributes['toolwatch.registration'] = 'unmonitored', 'unmonitored',
        'registered') AS event,
    if(other_attributes['toolwatch.descriptor.fingerprint'] = '' AND other_attributes['toolwatch.descriptor'] != '',
        lower(hex(cityHash64(other_attributes['toolwatch.descriptor']))),
        other_attributes['toolwatch.descriptor.fingerprint']) AS fingerprint,
    other_attributes['toolwatch.scoped'] = 'true' AS scoped,
    count() AS events,
    min(time) AS first_seen,
    max(time) AS last_seen
FROM {database}.spans{local}
WHERE record IN ('register', 'late_result') AND tool != ''
GROUP BY hour, app, environment, tool, release, device, event, fingerprint, scoped;

-- The text of each descriptor, once. `hour` is when a browser last sent it.
-- shard by cityHash64(app, tool)
-- retain rollups by hour
CREATE TABLE IF NOT EXISTS descriptors{local} {on_cluster}
(
    app LowCardinality(String),
    tool LowCardinality(String),
    fingerprint String,
    descriptor String CODEC(ZSTD(1)),
    hour DateTime('UTC')
)
ENGINE = {replicated}ReplacingMergeTree(hour)
ORDER BY (app, tool, fingerprint)
SETTINGS {durable};

CREATE MATERIALIZED VIEW IF NOT EXISTS descriptors_view {on_cluster} TO {database}.descriptors{local} AS
SELECT
    app, tool,
    if(other_attributes['toolwatch.descriptor.fingerprint'] = '' AND other_attributes['toolwatch.descriptor'] != '',
        lower(hex(cityHash64(other_attributes['toolwatch.descriptor']))),
        other_attributes['toolwatch.descriptor.fingerprint']) AS fingerprint,
    any(other_attributes['toolwatch.descriptor']) AS descriptor,
    toStartOfHour(toDateTime(max(time), 'UTC')) AS hour
FROM {database}.spans{local}
WHERE record = 'register' AND other_attributes['toolwatch.descriptor'] != ''
GROUP BY app, tool, fingerprint;

-- Sketches of how many sessions reached a stage: 0 opened a page, 1 had a host, 2 registered a
-- tool, 3 had a call. Each is kept for its hour and for its day, since merging them is the cost.
-- shard by rand()
-- retain rollups by start
CREATE TABLE IF NOT EXISTS visits{local} {on_cluster}
(
    hours UInt8,
    start DateTime('UTC'),
    app LowCardinality(String),
    environment LowCardinality(String),
    release LowCardinality(String),
    device Enum8('glasses' = 0, 'mobile' = 1, 'desktop' = 2, 'server' = 3, 'other' = 4),
    stage UInt8,
    sessions AggregateFunction(uniqCombined(15), String)
)
ENGINE = {replicated}AggregatingMergeTree
PARTITION BY toYYYYMM(start)
ORDER BY (hours, start, app, environment, release, device, stage)
SETTINGS index_granularity = 128, {durable};

CREATE MATERIALIZED VIEW IF NOT EXISTS visits_from_spans_view {on_cluster} TO {database}.visits{local} AS
SELECT
    hours, if(hours = 24, toStartOfDay(hour), hour) AS start,
    app, environment, release, device, stage, sessions
FROM
(
    SELECT
        toStartOfHour(toDateTime(time, 'UTC')) AS hour,
        app, environment, release, device,
        multiIf(record = 'register' AND other_attributes['toolwatch.registration'] != 'failed', 2,
            record = 'register' OR other_attributes['toolwatch.host'] NOT IN ('', 'none'), 1, 0) AS stage,
        uniqCombinedState(15)(session) AS sessions
    FROM {database}.spans{local}
    WHERE record IN ('page', 'register') AND session != ''
    GROUP BY hour, app, environment, release, device, stage
)
ARRAY JOIN [1, 24] AS hours;

CREATE MATERIALIZED VIEW IF NOT EXISTS visits_from_calls_view {on_cluster} TO {database}.visits{local} AS
SELECT
    hours, if(hours = 24, toStartOfDay(hour), hour) AS start,
    app, environment, release, device, stage, sessions
FROM
(
    SELECT
        toStartOfHour(toDateTime(time, 'UTC')) AS hour,
        app, environment, release, device,
        3 AS stage,
        uniqCombinedState(15)(session) AS sessions
    FROM {database}.calls{local}
    WHERE session != '' AND device != 'server'
    GROUP BY hour, app, environment, release, device, stage
)
ARRAY JOIN [1, 24] AS hours;

-- `file` is the path of the built script that the map describes, from the uploaded folder.
-- shard by cityHash64(app, release)
-- retain rollups by uploaded
CREATE TABLE IF NOT EXISTS source_maps{local} {on_cluster}
(
    app LowCardinality(String),
    release String,
    file String,
    content String CODEC(ZSTD(3)),
    bytes UInt64,
    uploaded DateTime64(6, 'UTC')
)
ENGINE = {replicated}ReplacingMergeTree(uploaded)
ORDER BY (app, release, file)
SETTINGS index_granularity = 1, {durable};
