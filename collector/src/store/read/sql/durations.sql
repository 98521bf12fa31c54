SELECT
    roundDown(duration_ns / 1e6, {edges:Array(Float64)}) AS edge,
    toUInt64(round(sum(weight))) AS calls,
    toUInt64(round(sumIf(weight, outcome = 'deadline_missed'))) AS missed
FROM calls
WHERE $filters AND $tool AND $user AND $in_range AND NOT frozen
GROUP BY edge
