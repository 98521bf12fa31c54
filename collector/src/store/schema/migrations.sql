-- One row for each migration that has run. Collectors that start together may each add one.
-- shard by version
CREATE TABLE IF NOT EXISTS schema_migrations{local} {on_cluster}
(
    version UInt32,
    applied DateTime('UTC') DEFAULT now()
)
ENGINE = {replicated}MergeTree
ORDER BY version
SETTINGS {durable};
