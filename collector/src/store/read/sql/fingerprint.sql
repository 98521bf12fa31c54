if(other_attributes['toolwatch.descriptor.fingerprint'] = '' AND other_attributes['toolwatch.descriptor'] != '',
    lower(hex(cityHash64(other_attributes['toolwatch.descriptor']))),
    other_attributes['toolwatch.descriptor.fingerprint'])
