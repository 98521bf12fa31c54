-- Migration 4: what people decide about errors, and who wrote what.

-- Every change of an error group's status. Rows are only added, so two at once lose neither, and the latest holds.
-- It has no retention: an ignored error stays ignored.
-- shard by cityHash64(app)
CREATE TABLE IF NOT EXISTS error_statuses{local} {on_cluster}
(
    app LowCardinality(String),
    tool LowCardinality(String),
    error_group UInt64,
    -- `open`, `resolved` or `ignored`.
    status LowCardinality(String),
    -- The name of the token that made the change. Empty on a collector with no tokens.
    token String,
    -- On ClickHouse's clock, so that collectors agree on which change came last.
    time DateTime64(6, 'UTC') DEFAULT now64(6),
    -- What was known of the error then: its releases, when the newest of them first appeared, and its last call.
    seen_in Array(String),
    newest_shipped DateTime64(9, 'UTC'),
    seen_until DateTime64(9, 'UTC')
)
ENGINE = {replicated}MergeTree
ORDER BY (app, error_group, time)
SETTINGS {durable};

ALTER TABLE source_maps{local} {on_cluster}
    ADD COLUMN IF NOT EXISTS token String DEFAULT '';
