-- A slice of one day's calls: 2 apps of 100 tools, 50 releases in all, 5,000 error groups, 5 calls a visit, 8% not ok.
INSERT INTO calls
(
    time, duration_ns, trace_id, span_id, app, environment, release, device, client, language, tool, session, path, name,
    kind, resource, outcome, validation, validation_pointer, validation_keyword, weight, spends_budget, deadline_ms,
    registered_path, result_size, error_type, error_message, error_stack, error_group, user, visit_weight
)
WITH
    {first:UInt64} + number AS n,
    intDiv(n, 5) AS visit,
    cityHash64(n, 'outcome') % 1000 AS luck,
    cityHash64(n, 'cause') % if(luck < 20, 10, 9) AS cause,
    cityHash64(visit) % 5 + 1 AS platform
SELECT
    $time(intDiv(number * 86400000, {rows:UInt64})),
    if(ending = 'deadline_missed', 1e10, least(9.9e9, 1e6 * randLogNormal(5.3, 0.9))),
    sipHash128(n),
    reinterpretAsFixedString(bitOr(cityHash64(n), 0x0100000000000000)),
    if(visit % 4 = 0, 'notes', 'shop') AS service,
    if(cityHash64(visit, 'environment') % 20 = 0, 'staging', 'production'),
    concat(if(service = 'shop', '1.', '2.'), toString({release:UInt32}), '.0'),
    ['glasses', 'glasses', 'glasses', 'mobile', 'desktop'][platform],
    ['meta_ai', 'meta_ai', 'meta_ai', 'chrome', 'chrome'][platform],
    ['en-US', 'en-US', 'en-US', 'de-DE', 'es-ES'][cityHash64(visit, 'language') % 5 + 1],
    -- A few tools get most calls.
    concat('tool_', toString(toUInt8(100 * pow(cityHash64(n, 'tool') % 100000 / 100000, 3)))) AS called,
    lower(hex(sipHash64(visit, 'session'))),
    concat('/places/', toString(visit % 500)) AS place,
    concat('execute_tool ', called), 1, '{"attributes":{}}',
    multiIf(luck < 20, 'thrown', luck < 30, 'returned_error', luck < 50, 'invalid_input', luck < 55, 'deadline_missed',
        luck < 60, 'stale', luck < 75, 'handled', luck < 78, 'cancelled', luck < 80, 'abandoned', 'ok') AS ending,
    if(ending = 'invalid_input' OR luck > 994, 'failed', 'passed') AS verdict,
    if(verdict = 'failed', concat('/field_', toString(cause % 5)), ''),
    if(verdict = 'failed', 'enum', ''),
    1, ending IN ('thrown', 'returned_error', 'deadline_missed'), 10000, place, 120,
    if(ending = 'ok', '', ending),
    if(luck < 30, concat('Cause ', toString(cause), ' stopped order ', toString(n)), ''),
    if(ending = 'thrown', 'Error: stopped\n    at run (https://shop.example/assets/app.js:1:2045)', ''),
    if(ending = 'ok', 0, cityHash64(service, called, ending, if(luck < 30, cause, 0))),
    if(visit % 2 = 0, concat('customer-', toString(cityHash64(visit, 'user') % 50000)), ''), 1
FROM numbers({done:UInt64}, {slice:UInt64})
