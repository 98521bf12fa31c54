toFloat64(now64(3)) - toFloat64(time) - duration_ns / 1e9 - if(extra = '', 0, JSONExtractInt(extra, 'delay'))
