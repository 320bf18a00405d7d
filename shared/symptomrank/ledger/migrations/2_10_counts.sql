-- A verdict may be for a count. A relevant one may say that the symptom is present, or denied.
ALTER TABLE judgments RENAME COLUMN purpose TO earlier_purpose;
ALTER TABLE judgments ADD COLUMN purpose TEXT NOT NULL DEFAULT 'train' CHECK (purpose IN ('train', 'evaluate', 'count'));
UPDATE judgments SET purpose = earlier_purpose;
ALTER TABLE judgments DROP COLUMN earlier_purpose;
ALTER TABLE judgments ADD COLUMN stance TEXT CHECK (stance IN ('present', 'denied'));

-- A sample that was drawn for a count. `filter`, `design` and `provenance` are JSON.
CREATE TABLE samples (
    number INTEGER PRIMARY KEY AUTOINCREMENT, questionnaire TEXT NOT NULL, symptom INTEGER NOT NULL,
    filter TEXT NOT NULL, design TEXT NOT NULL, provenance TEXT NOT NULL, UNIQUE (questionnaire, symptom, filter)
);

-- Its sentences, in the order of judging. All else about them is read from the index.
CREATE TABLE sampled (
    sample INTEGER NOT NULL, turn INTEGER NOT NULL, stratum INTEGER NOT NULL, id TEXT NOT NULL, writer TEXT NOT NULL,
    PRIMARY KEY (sample, turn)
) WITHOUT ROWID;

CREATE TRIGGER sample_dropped AFTER DELETE ON samples
BEGIN DELETE FROM sampled WHERE sample = OLD.number; END;
CREATE TRIGGER sampled_forget BEFORE INSERT ON sampled
WHEN NEW.writer IN (SELECT writer FROM forgotten) BEGIN SELECT RAISE(IGNORE); END;
CREATE TRIGGER forgotten_unsampled AFTER INSERT ON forgotten
BEGIN DELETE FROM sampled WHERE writer = NEW.writer; END;
