-- Format 1, which the later steps change. Every row that holds text or an embedding names its writer.

-- JSON values: the folder's id, its encoder, its revisions, the last run.
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- The fingerprint is set once the file has been taken whole. `scan` counts its readings.
CREATE TABLE files (
    id INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE, fingerprint TEXT, error TEXT,
    scan INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE writers (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, sentences INTEGER NOT NULL DEFAULT 0);

-- A sentence in a file. `text` and `context` are hashes. `scan` is the reading that last saw it, or 0 if
-- only the likely-hits pass has. It is inserted first, and marked stored once Qdrant has flushed it.
CREATE TABLE occurrences (
    file INTEGER NOT NULL, point INTEGER NOT NULL, writer INTEGER NOT NULL,
    text INTEGER NOT NULL, context INTEGER NOT NULL, scan INTEGER NOT NULL, stored INTEGER NOT NULL
);
CREATE INDEX occurrences_by_point ON occurrences (point);
CREATE INDEX occurrences_by_file ON occurrences (file);
CREATE INDEX occurrences_unstored ON occurrences (stored) WHERE NOT stored;

-- Points that lost their last occurrence, until Qdrant has deleted them.
CREATE TABLE orphans (point INTEGER PRIMARY KEY);

-- Labels from qrels files (`source` is the path) and verdicts (`source` is empty, `assessor` is not).
CREATE TABLE judgments (
    number INTEGER PRIMARY KEY AUTOINCREMENT, questionnaire TEXT NOT NULL, source TEXT NOT NULL,
    assessor TEXT NOT NULL, symptom INTEGER NOT NULL, id TEXT NOT NULL, writer TEXT NOT NULL,
    text TEXT NOT NULL, relevant INTEGER NOT NULL,
    purpose TEXT NOT NULL CHECK (purpose IN ('train', 'evaluate'))
);
CREATE INDEX judgments_by_symptom ON judgments (questionnaire, source, symptom, id);

-- The judgments as the last Learn resolved them.
CREATE TABLE training (
    questionnaire TEXT NOT NULL, symptom INTEGER NOT NULL, id TEXT NOT NULL, writer TEXT NOT NULL,
    text TEXT NOT NULL, relevant INTEGER NOT NULL
);

-- Runs uploaded for pooling and comparison.
CREATE TABLE runs (
    questionnaire TEXT NOT NULL, name TEXT NOT NULL, symptom INTEGER NOT NULL, id TEXT NOT NULL,
    writer TEXT NOT NULL, score REAL NOT NULL, PRIMARY KEY (questionnaire, name, symptom, id)
) WITHOUT ROWID;

-- What a model said of a text (by its hash), as float32.
CREATE TABLE embeddings (model INTEGER NOT NULL, text INTEGER NOT NULL, writer TEXT NOT NULL, vector BLOB NOT NULL);
CREATE UNIQUE INDEX embeddings_by_text ON embeddings (model, text, writer);

-- The latest ranking of each symptom and method, as points, scores and first-stage ranks.
CREATE TABLE rankings (name TEXT PRIMARY KEY, key TEXT NOT NULL, hits TEXT NOT NULL);

CREATE TABLE forgotten (writer TEXT PRIMARY KEY, erased INTEGER NOT NULL DEFAULT 0) WITHOUT ROWID;

-- Work that began before a writer was forgotten must not write them back.
CREATE TRIGGER judgments_forget BEFORE INSERT ON judgments
WHEN NEW.writer IN (SELECT writer FROM forgotten) BEGIN SELECT RAISE(IGNORE); END;
CREATE TRIGGER runs_forget BEFORE INSERT ON runs
WHEN NEW.writer IN (SELECT writer FROM forgotten) BEGIN SELECT RAISE(IGNORE); END;
CREATE TRIGGER embeddings_forget BEFORE INSERT ON embeddings
WHEN NEW.writer IN (SELECT writer FROM forgotten) BEGIN SELECT RAISE(IGNORE); END;

-- A writer's count is of the points that have a stored occurrence.
CREATE TRIGGER occurrence_marked AFTER UPDATE OF stored ON occurrences
WHEN NEW.stored != OLD.stored
    AND NOT EXISTS (SELECT 1 FROM occurrences WHERE point = NEW.point AND stored AND rowid != NEW.rowid)
BEGIN UPDATE writers SET sentences = sentences + NEW.stored - OLD.stored WHERE id = NEW.writer; END;

CREATE TRIGGER occurrence_dropped AFTER DELETE ON occurrences
WHEN NOT EXISTS (SELECT 1 FROM occurrences WHERE point = OLD.point AND stored)
BEGIN
    UPDATE writers SET sentences = sentences - OLD.stored WHERE id = OLD.writer;
    INSERT OR IGNORE INTO orphans VALUES (OLD.point);
END;
