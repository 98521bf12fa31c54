-- Asked apart, the counts come mostly from the primary key.
SELECT
    (SELECT count() FROM calls WHERE $near) AS near,
    (SELECT count() FROM calls WHERE $sought) AS sought,
    -- An older SDK sampled call by call, and so gave a call a weight but its visit none.
    (SELECT groupUniqArray(1000)(toString(release)) FROM calls PREWHERE weight > 1 WHERE $near AND visit_weight = 1) AS sampled_by_call
