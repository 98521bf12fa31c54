((time >= fromUnixTimestamp64Nano({from:Int64}, 'UTC') AND time < fromUnixTimestamp64Nano({head_to:Int64}, 'UTC'))
    OR (time >= fromUnixTimestamp64Nano({tail_from:Int64}, 'UTC') AND time < fromUnixTimestamp64Nano({to:Int64}, 'UTC'))) AND $user
