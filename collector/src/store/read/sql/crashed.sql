-- A throw is also how a tool refuses. A crash has the words of a JavaScript engine, or is a TypeError or
-- ReferenceError whose message does not explain what was wrong with the input.
(outcome = 'invalid_input' AND (
    match(error_message, 'Cannot (read|set|destructure|convert|access) |is not (a function|an object|a constructor|iterable|defined|valid JSON)|Unexpected (token|end of JSON)|Maximum call stack|Invalid (array length|time value)')
    OR ($thrown_type IN ('TypeError', 'ReferenceError')
        AND NOT match(lower(error_message), 'valid|require|missing|must |expected|unknown|unsupported|between|one of'))))
