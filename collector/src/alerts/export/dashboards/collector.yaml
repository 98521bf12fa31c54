title: Collector health
description: Whether spans get in, and on to ClickHouse. All from Prometheus, so it works while ClickHouse is down.
filtered: false
panels:
  - title: Collectors up
    style: stat
    size: [6, 4]
    promql:
      up: count(toolwatch_build_info)
  - title: Collectors without ClickHouse
    style: stat
    size: [6, 4]
    limit: 1
    promql:
      cut off: sum(1 - toolwatch_clickhouse_up)
  - title: Spans accepted since start
    style: stat
    size: [6, 4]
    unit: short
    promql:
      accepted: sum(toolwatch_spans_accepted_total)
  - title: Spans lost since start
    style: stat
    size: [6, 4]
    limit: 1
    promql:
      lost: sum(toolwatch_spans_dropped_total{reason=~"corrupt_record|rejected_by_clickhouse"}) or vector(0)
  - title: Spans a second
    description: A late call arrived over five minutes after it ended. It is stored and counts in no alert.
    style: lines
    size: [8, 8]
    promql:
      accepted: sum(rate(toolwatch_spans_accepted_total[$__rate_interval]))
      stored: sum(rate(toolwatch_spans_stored_total[$__rate_interval]))
      late calls: sum(rate(toolwatch_late_calls_total[$__rate_interval]))
  - title: Spans dropped since start
    description: A running total, so that a reason's first drops show too. Reasons that start with sdk_ are reported by browsers.
    style: lines
    size: [8, 8]
    promql:
      "{{reason}}": sum by (reason) (toolwatch_spans_dropped_total) > 0
  - title: Ingest replies
    style: lines
    size: [8, 8]
    unit: reqps
    promql:
      "{{code}}": sum by (code) (rate(toolwatch_ingest_requests_total[$__rate_interval]))
  - title: Oldest span in the spool
    style: lines
    size: [8, 8]
    unit: s
    limit: 120
    promql:
      "{{instance}}": toolwatch_spool_oldest_age_seconds
  - title: Spool size
    style: lines
    size: [8, 8]
    unit: bytes
    promql:
      "{{instance}}": toolwatch_spool_bytes
  - title: Insert time
    style: lines
    size: [8, 8]
    unit: s
    promql:
      p95: histogram_quantile(0.95, sum by (le) (rate(toolwatch_insert_duration_seconds_bucket[$__rate_interval])))
  - title: Failed inserts a second
    style: lines
    size: [8, 8]
    promql:
      "{{instance}}": rate(toolwatch_insert_failures_total[$__rate_interval])
  - title: Processor cores used
    style: lines
    size: [8, 8]
    promql:
      "{{instance}}": rate(process_cpu_seconds_total[$__rate_interval]) and on (job, instance) toolwatch_build_info
  - title: Resident memory
    style: lines
    size: [8, 8]
    unit: bytes
    promql:
      "{{instance}}": process_resident_memory_bytes and on (job, instance) toolwatch_build_info
