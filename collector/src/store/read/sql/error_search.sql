error_group GLOBAL IN (SELECT error_group FROM calls WHERE outcome != 'ok' AND $filters AND $tool AND $in_range AND $has_text)
