-- `time` is a call's start, so the bound on it leaves half an hour for the call to run and arrive.
SELECT CAST(a, 'String') AS app, CAST(e, 'String') AS environment, CAST(t, 'String') AS tool, * EXCEPT (a, e, t)
FROM
(
    WITH {age} AS age
    SELECT
        app AS a, environment AS e, tool AS t,
        arrayFirst(w -> age < w, {windows:Array(UInt32)}) AS window,
        sum(weight) AS calls,
        sumIf(weight, spends_budget) AS failures,
        sumIf(weight, outcome = 'deadline_missed') AS misses,
        sumIf(weight, NOT frozen) AS timed,
        sumIf(weight, NOT frozen AND deadline_ms > 0 AND duration_ns > deadline_ms * 800000) AS near_deadline,
        sumIf(weight, validation = 'failed') AS validation_failures,
        sumIf(weight, outcome = 'invalid_input') AS invalid_input,
        sumIf(weight, outcome = 'stale') AS stale,
        sumIf(weight, outcome = 'handled') AS handled,
        toFloat64(0) AS registrations,
        toFloat64(0) AS failed_registrations
    FROM calls
    WHERE time > now() - arrayMax({windows:Array(UInt32)}) - 1800 AND NOT late
    GROUP BY a, e, t, window

    UNION ALL

    WITH {age} AS age
    SELECT
        app AS a, environment AS e, tool AS t,
        arrayFirst(w -> age < w, {windows:Array(UInt32)}) AS window,
        0., 0., 0., 0., 0., 0., 0., 0., 0.,
        toFloat64(count()),
        toFloat64(countIf(other_attributes['toolwatch.registration'] = 'failed'))
    FROM spans
    WHERE record = 'register' AND time > now() - least(arrayMax({windows:Array(UInt32)}), 1800) AND NOT late
    GROUP BY a, e, t, window
)
WHERE window > 0
