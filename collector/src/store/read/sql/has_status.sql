-- For HAVING. The aggregate keeps ClickHouse from pushing this down to the shards, where it would lose errors.
multiIf(
    (app, argMax(error_group, last_seen)) GLOBAL IN (SELECT app, error_group FROM ($relapses)), 'regressed',
    (app, argMax(error_group, last_seen)) GLOBAL IN (SELECT app, error_group FROM ($statuses) WHERE chosen = 'resolved'), 'resolved',
    (app, argMax(error_group, last_seen)) GLOBAL IN (SELECT app, error_group FROM ($statuses) WHERE chosen = 'ignored'), 'ignored',
    'open') IN {statuses:Array(String)}
