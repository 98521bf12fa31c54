-- The calls of one visit in 32, from their own column. The hint lets the primary key choose the rows without reading `time`.
SELECT
    app, step.1 AS time, step.2 AS environment, step.3 AS release, step.4 AS device, step.5 AS language, step.6 AS client,
    step.7 AS tool, step.8 AS session, step.9 AS outcome, step.10 AS result_empty, step.11 AS weight, step.12 AS visit_weight,
    step.13 AS error_group, step.14 AS error_group_v1
FROM (SELECT app, drawn FROM calls WHERE $app AND indexHint($timely))
ARRAY JOIN drawn AS step
