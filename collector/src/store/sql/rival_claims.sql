SELECT DISTINCT id, writer, batch
FROM seen
WHERE second IN ({seconds}) AND NOT (writer = {writer} AND batch = {batch}) AND id IN {ids}
