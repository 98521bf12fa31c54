-- The visits of one slice of calls.sql: each has a page record and three registrations. Few send the descriptors.
INSERT INTO spans (time, trace_id, span_id, app, environment, release, device, tool, session, path, name, kind, resource, user, record, other_attributes)
WITH
    intDiv({first:UInt64}, 5) + intDiv(number, 4) AS visit,
    number % 4 = 0 AS is_page,
    intDiv({release:UInt32}, 5) AS version
SELECT
    $time(intDiv(intDiv(number, 4) * 5 * 86400000, {rows:UInt64})),
    sipHash128(visit, number % 4),
    reinterpretAsFixedString(bitOr(cityHash64(visit, number), 0x0100000000000000)),
    if(visit % 4 = 0, 'notes', 'shop') AS service,
    if(cityHash64(visit, 'environment') % 20 = 0, 'staging', 'production'),
    concat(if(service = 'shop', '1.', '2.'), toString({release:UInt32}), '.0'),
    ['glasses', 'glasses', 'glasses', 'mobile', 'desktop'][cityHash64(visit) % 5 + 1],
    if(is_page, '', concat('tool_', toString(cityHash64(number) % 100))) AS registered,
    lower(hex(sipHash64(visit, 'session'))),
    concat('/places/', toString(visit % 500)),
    if(is_page, 'toolwatch.page', 'toolwatch.register'), 1, '{"attributes":{}}', '',
    if(is_page, 'page', 'register'),
    if(is_page, map('toolwatch.host', 'document'), map(
        'toolwatch.registration', 'ok',
        'toolwatch.descriptor.fingerprint', concat(registered, '-', toString(version)),
        'toolwatch.descriptor', if(cityHash64(visit, 'new') % 20 != 0, '', concat('{"name":"', registered, '","description":"Looks up a place, version ', toString(version),
            '.","inputSchema":{"type":"object","properties":{"kind":{"type":"string","enum":["cafe","park"]}},"required":["kind"]}}'))))
FROM numbers(intDiv({done:UInt64} * 4, 5), intDiv({slice:UInt64} * 4, 5))
