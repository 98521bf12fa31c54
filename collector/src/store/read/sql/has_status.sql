multiIf(
    (app, error_group) GLOBAL IN (SELECT app, error_group FROM ($relapses)), 'regressed',
    (app, error_group) GLOBAL IN (SELECT app, error_group FROM ($statuses) WHERE chosen = 'resolved'), 'resolved',
    (app, error_group) GLOBAL IN (SELECT app, error_group FROM ($statuses) WHERE chosen = 'ignored'), 'ignored',
    'open') IN {statuses:Array(String)}
