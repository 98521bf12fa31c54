-- The query is narrowed to some releases, each named by its app, environment and name.
SELECT
    app, environment, release, tool, signal, sum(amount) AS total, sum(squared) AS total_squared, toBool(max(language != '')) AS has_language
FROM
(
    SELECT app, environment, release, tool, amount, squared_weights * amount / calls AS squared,
        toString(outcome) AS result, spends_budget, validation = 'failed' AS bad_input, result_empty, toString(language) AS language
    FROM ($source_calls)
    ARRAY JOIN [calls - empty_calls, empty_calls] AS amount, [false, true] AS result_empty
    WHERE $chosen AND amount > 0
    UNION ALL
    SELECT app, environment, release, tool, toFloat64(events), toFloat64(events), if(event = 'failed', 'refused', 'registered'), false, false, false, ''
    FROM ($source_events)
    WHERE $chosen AND event IN ('registered', 'failed', 'unmonitored')
)
ARRAY JOIN $signals AS signal
GROUP BY app, environment, release, tool, signal
