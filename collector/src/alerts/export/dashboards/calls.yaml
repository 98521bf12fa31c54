title: Errors and calls
description: Errors by group, single calls, and the trace of one call.
filtered: true
inputs:
  session: Session
  trace: Trace id
panels:
  - title: Errors
    style: table
    size: [24, 9]
    links:
      Trace of the latest call: calls?var-trace={latest_trace}
    sql: |
      SELECT app, tool, toString(outcome) AS ended_as, any(error_type) AS type, argMax(error_message, time) AS message,
        sum(weight) AS calls, uniqIf(session, session != '') AS sessions, min(time) AS first_seen, max(time) AS last_seen,
        lower(hex(argMax(trace_id, time))) AS latest_trace
      FROM calls WHERE outcome != 'ok' AND $where
      GROUP BY app, tool, outcome, error_group ORDER BY calls DESC LIMIT 100
  - title: Latest calls
    description: Click a row to see its trace below, or only its session's calls.
    style: table
    size: [24, 10]
    links:
      Trace of this call: calls?var-trace={trace}
      Calls of this session: calls?var-session={session}
    sql: |
      WITH decodeURLComponent('${session:percentencode}') AS chosen
      SELECT time, app, tool, toString(outcome) AS ended_as, duration_ns / 1e6 AS duration_ms, error_message AS message,
        release, toString(device) AS on_device, path, session, lower(hex(trace_id)) AS trace
      FROM calls WHERE (chosen = '' OR session = chosen) AND $where
      ORDER BY time DESC LIMIT 200
  - title: Trace
    description: The call and the backend spans that share its trace id.
    style: trace
    size: [24, 14]
    sql: |
      WITH
        toFixedString(unhex(leftPad(extract(lower('${trace:percentencode}'), '[0-9a-f]{32}'), 32, '0')), 16) AS chosen,
        JSONExtract(toString(resource), 'attributes', 'Map(String, String)') AS service
      SELECT lower(hex(trace_id)) AS traceID, lower(hex(span_id)) AS spanID, lower(hex(parent_span_id)) AS parentSpanID,
        app AS serviceName, name AS operationName, toUnixTimestamp64Micro(time) / 1e3 AS startTime,
        duration_ns / 1e6 AS duration, toInt64(status_code) AS statusCode, status_message AS statusMessage,
        arrayMap(key -> map('key', key, 'value', attributes[key]), mapKeys(attributes)) AS tags,
        arrayMap(key -> map('key', key, 'value', service[key]), mapKeys(service)) AS serviceTags
      FROM (
        SELECT time, trace_id, span_id, parent_span_id, app, name, duration_ns, status_code, status_message, resource, attributes
        FROM calls WHERE trace_id = chosen
        UNION ALL
        SELECT time, trace_id, span_id, parent_span_id, app, name, duration_ns, status_code, status_message, resource, attributes
        FROM spans WHERE trace_id = chosen
      )
      ORDER BY startTime LIMIT 1000
