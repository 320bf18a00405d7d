-- `content` adds up a number for each of the writer's sentences, from its id and its text. A sum has no order,
-- so the same corpus gives the same digest however it came in.
ALTER TABLE writers ADD COLUMN content INTEGER NOT NULL DEFAULT 0;
ALTER TABLE occurrences ADD COLUMN share INTEGER AS (point % 2147483647 * (text % 2147483647) % 2147483647);

UPDATE writers SET content = sums.content FROM (
    SELECT writer, sum(share) AS content
    FROM (SELECT writer, share FROM occurrences WHERE stored GROUP BY point) GROUP BY writer
) AS sums WHERE sums.writer = writers.id;

UPDATE facts SET value = json_set(value, '$.content', (SELECT coalesce(sum(content), 0) FROM writers))
WHERE name = 'corpus';

DROP TRIGGER occurrence_marked;
CREATE TRIGGER occurrence_marked AFTER UPDATE OF stored ON occurrences
WHEN NEW.stored != OLD.stored
    AND NOT EXISTS (SELECT 1 FROM occurrences WHERE point = NEW.point AND stored AND rowid != NEW.rowid)
BEGIN
    UPDATE writers SET sentences = sentences + NEW.stored - OLD.stored,
        content = content + (NEW.stored - OLD.stored) * NEW.share WHERE id = NEW.writer;
END;

DROP TRIGGER occurrence_dropped;
CREATE TRIGGER occurrence_dropped AFTER DELETE ON occurrences
WHEN NOT EXISTS (SELECT 1 FROM occurrences WHERE point = OLD.point AND stored)
BEGIN
    UPDATE writers SET sentences = sentences - OLD.stored, content = content - OLD.stored * OLD.share
    WHERE id = OLD.writer;
    INSERT OR IGNORE INTO orphans VALUES (OLD.point);
END;
