SELECT DISTINCT id, writer, batch
FROM seen
WHERE second IN ({seconds}) AND NOT (writer = {writer:UInt32} AND batch = {batch:UInt32}) AND id IN {ids}
