SELECT
    uniqCombinedMerge(15)(reached) AS visits,
    -- All but those whose every page had no host. Estimates can overshoot.
    toUInt64(greatest(0, toInt64(visits + uniqCombinedMergeIf(15)(reached, stage = 1)) - toInt64(uniqCombinedMergeIf(15)(reached, stage <= 1)))) AS with_host,
    uniqCombinedMergeIf(15)(reached, stage >= 2) AS with_tools,
    uniqCombinedMergeIf(15)(reached, stage >= 3) AS with_calls
FROM
(
    SELECT stage, uniqCombinedMergeState(15)(sessions) AS reached
    FROM visits
    WHERE $filters AND start >= {hours_from:Int64} AND start < {hours_to:Int64}
        AND ((hours = 24 AND start >= {days_from:Int64} AND start < {days_to:Int64})
            OR (hours = 1 AND (start < {days_from:Int64} OR start >= {days_to:Int64})))
    GROUP BY stage
    UNION ALL
    SELECT
        multiIf(record = 'register' AND other_attributes['toolwatch.registration'] != 'failed', 2,
            record = 'register' OR other_attributes['toolwatch.host'] NOT IN ('', 'none'), 1, 0) AS stage,
        uniqCombinedState(15)(session)
    FROM spans
    WHERE record IN ('page', 'register') AND session != '' AND $filters AND $edges
    GROUP BY stage
    UNION ALL
    SELECT 3, uniqCombinedState(15)(session)
    FROM calls
    WHERE session != '' AND device != 'server' AND $filters AND $edges
)
