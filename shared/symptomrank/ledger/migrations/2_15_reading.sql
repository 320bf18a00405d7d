-- `broken`: how many lines of the file its last reading left out.
ALTER TABLE files ADD COLUMN broken INTEGER NOT NULL DEFAULT 0;

-- `options` becomes a JSON object. A file whose options are in the older form is read again, and so gains its dates
-- and groups. TREC files have none to gain.
UPDATE files SET options = '{}' WHERE options NOT NULL
    AND (CAST(path AS TEXT) LIKE '%.trec' OR CAST(path AS TEXT) LIKE '%.trec.gz');
