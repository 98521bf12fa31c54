-- Migration 1, second part: what is derived for reading. The placeholders are those of spans.sql.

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
    latency_ms AggregateFunction(quantilesBFloat16Weighted(0.5, 0.95, 0.99), Float64, UInt64) CODEC(ZSTD(1))
)
ENGINE = {replicated}AggregatingMergeTree
PARTITION BY toYYYYMM(hour)
ORDER BY (app, tool, hour, environment, release, device, outcome, validation, spends_budget)
SETTINGS {durable};

CREATE MATERIALIZED VIEW IF NOT EXISTS calls_hourly_view {on_cluster} TO {database}.calls_hourly{local} AS
SELECT
    toStartOfHour(toDateTime(time, 'UTC')) AS hour,
    app, environment, tool, release, device, outcome, validation, spends_budget,
    sum(weight) AS calls,
    quantilesBFloat16WeightedStateIf(0.5, 0.95, 0.99)(duration_ns / 1e6, toUInt64(round(weight * 100)), NOT frozen) AS latency_ms
FROM {database}.calls{local}
GROUP BY hour, app, environment, tool, release, device, outcome, validation, spends_budget;
