-- `found`: whether anything was ever erased under that name. Format 1 did not say.
ALTER TABLE forgotten ADD COLUMN found INTEGER NOT NULL DEFAULT 1;

-- Forgotten sentences, since an id need not name its writer. `mark` is 16 bits of the text's hash: enough to tell
-- it from another text under the same id, and too little to confirm a guess.
CREATE TABLE forgotten_points (point INTEGER PRIMARY KEY, mark INTEGER NOT NULL);

CREATE TRIGGER uploads_forget_id BEFORE INSERT ON uploads
WHEN EXISTS (SELECT 1 FROM forgotten_points) AND EXISTS (
    SELECT 1 FROM forgotten_points WHERE point = digest(NEW.id)
    AND NOT EXISTS (SELECT 1 FROM occurrences WHERE occurrences.point = forgotten_points.point)
) BEGIN SELECT RAISE(IGNORE); END;
