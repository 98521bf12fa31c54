-- Names whose counts say little: a few spans that each claim to stand for many, and the heap of folded names.
(tool = '__overflow__' OR (app, tool) GLOBAL IN
(
    SELECT app, tool FROM calls_daily WHERE $app
    GROUP BY app, tool
    HAVING sum($received) < 10 AND sum(calls) >= 100 * sum($received)
))
