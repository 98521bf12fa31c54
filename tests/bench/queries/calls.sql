-- One day of calls: 2 apps of 12 tools, a release every 5 days, 5 calls a visit, 8% not ok.
INSERT INTO calls
(
    time, duration_ns, trace_id, span_id, app, environment, release, device, tool, session, path, name, kind, resource,
    outcome, validation, validation_pointer, validation_keyword, weight, spends_budget, deadline_ms, registered_path,
    result_size, error_type, error_message, error_stack, error_group
)
WITH
    {day:UInt64} * {rows:UInt64} + number AS n,
    intDiv(n, 5) AS visit,
    cityHash64(n, 'outcome') % 1000 AS luck,
    cityHash64(n, 'cause') % 5 AS cause
SELECT
    fromUnixTimestamp64Milli(toInt64({start_ms:UInt64} + intDiv(number * 86400000, {rows:UInt64})), 'UTC'),
    if(ending = 'deadline_missed', 1e10, least(9.9e9, 1e6 * randLogNormal(5.3, 0.9))),
    sipHash128(n),
    reinterpretAsFixedString(bitOr(cityHash64(n), 0x0100000000000000)),
    if(visit % 4 = 0, 'notes', 'shop'),
    if(cityHash64(visit, 'environment') % 20 = 0, 'staging', 'production'),
    concat('1.', toString(intDiv({day:UInt64}, 5)), '.0'),
    ['glasses', 'glasses', 'glasses', 'mobile', 'desktop'][cityHash64(visit) % 5 + 1],
    concat('tool_', toString(least(cityHash64(n, 'a') % 12, cityHash64(n, 'b') % 12))) AS called,
    lower(hex(sipHash128(visit, 'session'))),
    concat('/places/', toString(visit % 500)) AS place,
    concat('execute_tool ', called), 1, '{"attributes":{}}',
    multiIf(luck < 20, 'thrown', luck < 30, 'returned_error', luck < 50, 'invalid_input', luck < 55, 'deadline_missed',
        luck < 60, 'stale', luck < 75, 'handled', luck < 78, 'cancelled', luck < 80, 'abandoned', 'ok') AS ending,
    if(ending = 'invalid_input' OR luck > 994, 'failed', 'passed') AS verdict,
    if(verdict = 'failed', concat('/field_', toString(cause)), ''),
    if(verdict = 'failed', 'enum', ''),
    1, ending IN ('thrown', 'returned_error', 'deadline_missed'), 10000, place, 120,
    if(ending = 'ok', '', ending),
    if(luck < 30, concat('Cause ', toString(cause), ' stopped order ', toString(n)), ''),
    if(ending = 'thrown', 'Error: stopped\n    at run (https://shop.example/assets/app.js:1:2045)', ''),
    if(ending = 'ok', 0, cityHash64(called, ending, if(luck < 30, cause, 0)))
FROM numbers({rows:UInt64})
