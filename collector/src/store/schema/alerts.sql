-- Migration 3: what the judge of alerts reads, and what collectors tell each other.

-- Calls and registrations by when they arrived, in steps of 10 seconds, 5 minutes and a day. All of it is one table,
-- since each table costs a synced part for every batch. store/signals.rs picks each signal from the columns of the key.
--
-- It holds no session id. A visit appears only in a sketch that counts visits, and as one of 256 slots that shows
-- whether a few visits made most calls. A call with no session, from a server or from the synthetic monitor is a visit
-- of its own.
-- shard by rand()
-- retain rollups by start
-- expire start + toIntervalHour(if(step = 10, 1, 25)) WHERE step < 86400
CREATE TABLE IF NOT EXISTS signals{local} {on_cluster}
(
    step UInt32,
    start DateTime('UTC'),
    app LowCardinality(String),
    environment LowCardinality(String),
    tool LowCardinality(String),
    -- Set in the rows of a day only.
    release LowCardinality(String),
    -- A call's outcome, or else `registered` or `refused`.
    result LowCardinality(String),
    error_group UInt64,
    spends_budget Bool,
    bad_input Bool,
    frozen Bool,
    near_deadline Bool,
    result_empty Bool,
    -- Late spans are in the rows of a day only.
    late Bool,
    amount SimpleAggregateFunction(sum, Float64),
    sent SimpleAggregateFunction(sum, Float64),
    sample_rates SimpleAggregateFunction(sum, Float64),
    -- Unix milliseconds.
    first_arrival SimpleAggregateFunction(min, Int64),
    last_arrival SimpleAggregateFunction(max, Int64),
    -- Where all went well, only the rows of a day have visits, and none has slots.
    visits AggregateFunction(uniqCombined(12), UInt64),
    by_slot SimpleAggregateFunction(sumMap, Map(UInt8, Float64)),
    slowest_ms_by_slot SimpleAggregateFunction(maxMap, Map(UInt8, UInt32)),
    -- The latest failures. Each is the milliseconds from its arrival until 2^42, then 20 bits of its visit's hash.
    latest AggregateFunction(groupArraySorted(32), UInt64),
    marks SimpleAggregateFunction(maxMap, Map(UInt32, UInt32))
)
ENGINE = {replicated}AggregatingMergeTree
-- Marks speak for a partition, so each of the two views has partitions of its own.
PARTITION BY toYYYYMM(start) * 10 + (result IN ('registered', 'refused'))
PRIMARY KEY (step, start, app)
ORDER BY (step, start, app, environment, tool, release, result, error_group, spends_budget, bad_input, frozen, near_deadline, result_empty, late)
SETTINGS index_granularity = 512, {durable};

ALTER TABLE signals{local} {on_cluster} MODIFY SETTING ttl_only_drop_parts = 0;

CREATE MATERIALIZED VIEW IF NOT EXISTS signals_from_calls_view {on_cluster} TO {database}.signals{local} AS
SELECT
    step, toDateTime(intDiv(tick * 10, step) * step, 'UTC') AS start,
    app, environment, tool, if(step = 86400, version, '') AS release,
    result, error_group, spends_budget, bad_input, frozen, near_deadline, result_empty, late,
    amount, sent, sample_rates, first_arrival, last_arrival, visits, by_slot,
    if(step = 86400, slowest, mapFilter((slot, ms) -> false, slowest)) AS slowest_ms_by_slot, latest, marks
FROM
(
    WITH
        toUnixTimestamp64Milli(time) + toInt64(intDiv(duration_ns, 1000000)) + 1000 * if(extra = '', 0, JSONExtractInt(extra, 'delay')) AS arrival,
        if(session = '' OR device = 'server' OR environment = 'synthetic', cityHash64(trace_id, span_id), cityHash64(session)) AS visit,
        outcome != 'ok' OR bad_input OR near_deadline OR result_empty AS notable
    SELECT
        intDiv(arrival, 10000) AS tick,
        app, environment, tool, release AS version, toString(outcome) AS result, error_group, spends_budget, frozen, result_empty, late,
        validation = 'failed' AS bad_input,
        NOT frozen AND deadline_ms > 0 AND duration_ns > deadline_ms * 800000 AS near_deadline,
        sum(weight) AS amount,
        toFloat64(count()) AS sent,
        sum(least(1, greatest(0, ifNotFinite(toFloat64OrDefault(other_attributes['toolwatch.sample_rate'], 1.), 1.)))) AS sample_rates,
        min(arrival) AS first_arrival,
        max(arrival) AS last_arrival,
        uniqCombinedState(12)(visit) AS all_visits,
        uniqCombinedStateIf(12)(visit, notable) AS notable_visits,
        sumMapIf(map(toUInt8(visit % 256), toFloat64(weight)), notable) AS by_slot,
        maxMapIf(map(toUInt8(visit % 256), toUInt32(intDiv(duration_ns, 1000000))), NOT frozen) AS slowest,
        groupArraySortedStateIf(32)(bitShiftLeft(toUInt64(4398046511104 - arrival), 20) + visit % 1048576, spends_budget) AS latest,
        map(writer, batch) AS marks
    FROM {database}.calls{local}
    WHERE NOT mended
    GROUP BY tick, app, environment, tool, version, result, error_group, spends_budget, frozen, result_empty, late, bad_input, near_deadline, writer, batch
)
ARRAY JOIN [10, 300, 86400] AS step, [notable_visits, notable_visits, all_visits] AS visits
WHERE step = 86400 OR NOT late;

CREATE MATERIALIZED VIEW IF NOT EXISTS signals_from_spans_view {on_cluster} TO {database}.signals{local} AS
SELECT
    step, toDateTime(intDiv(tick * 10, step) * step, 'UTC') AS start,
    app, environment, tool, if(step = 86400, version, '') AS release, result, late,
    amount, amount AS sent, amount AS sample_rates, first_arrival, last_arrival, visits, by_slot, marks
FROM
(
    WITH
        toUnixTimestamp64Milli(time) + toInt64(intDiv(duration_ns, 1000000)) + 1000 * if(extra = '', 0, JSONExtractInt(extra, 'delay')) AS arrival,
        if(session = '' OR device = 'server' OR environment = 'synthetic', cityHash64(trace_id, span_id), cityHash64(session)) AS visit
    SELECT
        intDiv(arrival, 10000) AS tick,
        app, environment, tool, release AS version, late,
        if(other_attributes['toolwatch.registration'] = 'failed', 'refused', 'registered') AS result,
        toFloat64(count()) AS amount,
        min(arrival) AS first_arrival,
        max(arrival) AS last_arrival,
        uniqCombinedState(12)(visit) AS all_visits,
        uniqCombinedStateIf(12)(visit, result = 'refused') AS notable_visits,
        sumMapIf(map(toUInt8(visit % 256), 1.), result = 'refused') AS by_slot,
        map(writer, batch) AS marks
    FROM {database}.spans{local}
    WHERE NOT mended AND record = 'register' AND tool != '' AND other_attributes['toolwatch.registration'] != 'unlisted'
    GROUP BY tick, app, environment, tool, version, late, result, writer, batch
)
ARRAY JOIN [10, 300, 86400] AS step, [notable_visits, notable_visits, all_visits] AS visits
WHERE step = 86400 OR NOT late;

-- Incidents, what was sent about each, and silences. A change is a new row, and the highest `version` holds.
-- shard by cityHash64(parent)
-- retain rollups by kept_from
CREATE TABLE IF NOT EXISTS alert_records{local} {on_cluster}
(
    kind LowCardinality(String),
    id String,
    -- A receipt's incident. Any other record's own id.
    parent String,
    version UInt64,
    -- JSON. The next five columns repeat what a search needs of it.
    record String CODEC(ZSTD(1)),
    app String,
    environment String,
    tool String,
    since DateTime('UTC'),
    -- 0 while an incident is open.
    until DateTime('UTC'),
    written DateTime64(3, 'UTC') DEFAULT now64(3),
    kept_from DateTime('UTC') MATERIALIZED greatest(toDateTime(written), until),
    INDEX by_written written TYPE minmax GRANULARITY 1
)
ENGINE = {replicated}ReplacingMergeTree(version)
PARTITION BY toYYYYMM(written)
ORDER BY (parent, id)
SETTINGS {durable};

-- Each collector's latest sign of life. Both times are on ClickHouse's clock.
-- shard by cityHash64(id)
CREATE TABLE IF NOT EXISTS heartbeats{local} {on_cluster}
(
    id String,
    joined DateTime64(3, 'UTC'),
    report String,
    beat DateTime64(3, 'UTC')
)
ENGINE = {replicated}ReplacingMergeTree(beat)
PARTITION BY toDate(beat)
ORDER BY id
TTL toDateTime(beat) + INTERVAL 2 DAY
SETTINGS {durable};
