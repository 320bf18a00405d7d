-- Runs and qrels that were uploaded for pooling and comparison. `value` is a run's score, or a qrel's grade.
CREATE TABLE uploads (
    questionnaire TEXT NOT NULL, kind TEXT NOT NULL CHECK (kind IN ('run', 'qrels')), name TEXT NOT NULL,
    symptom INTEGER NOT NULL, id TEXT NOT NULL, writer TEXT NOT NULL, value REAL NOT NULL,
    PRIMARY KEY (questionnaire, kind, name, symptom, id)
) WITHOUT ROWID;

INSERT INTO uploads SELECT questionnaire, 'run', name, symptom, id, writer, score FROM runs;
INSERT INTO uploads SELECT questionnaire, 'qrels', substr(source, 8), symptom, id, writer, relevant
FROM judgments WHERE source GLOB 'upload:*';
DROP TABLE runs;
DELETE FROM judgments WHERE source GLOB 'upload:*';

CREATE TRIGGER uploads_forget BEFORE INSERT ON uploads
WHEN NEW.writer IN (SELECT writer FROM forgotten) BEGIN SELECT RAISE(IGNORE); END;
