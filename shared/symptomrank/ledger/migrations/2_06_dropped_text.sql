-- All of a point's rows have one text and one writer. The store has the context of the newest of them.
DROP INDEX occurrences_by_file;
CREATE INDEX occurrences_by_file ON occurrences (file, point);

-- Texts, by their hashes, that may still be on the store's disk or have cached vectors.
CREATE TABLE dropped (point INTEGER NOT NULL, text INTEGER NOT NULL, PRIMARY KEY (point, text)) WITHOUT ROWID;
CREATE TRIGGER text_dropped AFTER DELETE ON occurrences
WHEN NOT EXISTS (SELECT 1 FROM occurrences WHERE point = OLD.point)
BEGIN INSERT OR IGNORE INTO dropped VALUES (OLD.point, OLD.text); END;

-- Points whose context in the store came from a file that no longer has them.
CREATE TABLE stale_contexts (point INTEGER PRIMARY KEY);
CREATE TRIGGER context_dropped AFTER DELETE ON occurrences
WHEN (SELECT rowid < OLD.rowid AND context != OLD.context FROM occurrences WHERE point = OLD.point ORDER BY rowid DESC LIMIT 1)
BEGIN INSERT OR IGNORE INTO stale_contexts VALUES (OLD.point); END;
INSERT INTO stale_contexts SELECT DISTINCT point FROM occurrences WHERE context = 0;
