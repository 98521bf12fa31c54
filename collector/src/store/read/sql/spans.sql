SELECT
    * EXCEPT (status_code, resource, extra),
    ['unset', 'ok', 'error'][status_code + 1] AS status,
    JSONExtract(toString(resource), 'attributes', 'Map(String, String)') AS resource_attributes,
    arrayMap(e -> CAST(
        (fromUnixTimestamp64Nano(JSONExtractInt(e, 'time'), 'UTC'), JSONExtractString(e, 'name'), JSONExtract(e, 'attributes', 'Map(String, String)')),
        'Tuple(time DateTime64(9, \'UTC\'), name String, attributes Map(String, String))'), JSONExtractArrayRaw(extra, 'events')) AS span_events
FROM
(
    SELECT
        time, lower(hex(trace_id)) AS trace, lower(hex(span_id)) AS span, lower(hex(parent_span_id)) AS parent,
        name, 'call' AS record_name, spends_budget AS failed, app, environment, release, device, duration_ns / 1e6 AS duration_ms,
        status_code, status_message, attributes, resource, extra
    FROM calls
    WHERE $match
    UNION ALL
    SELECT
        time, lower(hex(trace_id)), lower(hex(span_id)), lower(hex(parent_span_id)),
        name, toString(record), false, app, environment, release, device, duration_ns / 1e6,
        status_code, status_message, attributes, resource, extra
    FROM spans
    WHERE $match
)
-- A span that was in reserve and then became a call is in both tables.
ORDER BY time, parent != '', span, record_name != 'call'
LIMIT 1 BY app, trace, span
LIMIT {limit:UInt32}
