(positionCaseInsensitiveUTF8(
    concat(tool, ' ', $thrown_type, ': ', error_message, ' ', other_attributes['toolwatch.exception.cause']), {text:String}) > 0)
