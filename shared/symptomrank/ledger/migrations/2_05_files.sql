-- `path` has its links followed. `size`, `modified` and `changed` are as of the last reading, and `options` is how
-- it was read. `scan` counts the readings. `taken_size`, `first` and `last` are of the last reading that was whole:
-- its bytes, and its first and last points.
CREATE TABLE new_files (
    id INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE,
    state TEXT NOT NULL CHECK (state IN ('unfinished', 'failed', 'clashed', 'taken', 'due', 'removed')),
    gone INTEGER NOT NULL DEFAULT 0, error TEXT, scan INTEGER NOT NULL DEFAULT 0,
    size INTEGER NOT NULL DEFAULT 0, modified INTEGER, changed INTEGER, options TEXT,
    taken_size INTEGER NOT NULL DEFAULT 0, first INTEGER, last INTEGER
);
INSERT INTO new_files (id, path, state, error, scan, size, modified, changed, options, taken_size)
SELECT id, path,
    CASE WHEN error GLOB '*an id of its own.' THEN 'clashed' WHEN error NOT NULL THEN 'failed'
        WHEN fingerprint IS NULL THEN 'unfinished' WHEN stat IS NULL THEN 'due' ELSE 'taken' END,
    error, scan, coalesce(json_extract(stat, '$[0]'), 0), json_extract(stat, '$[1]'), json_extract(stat, '$[2]'),
    substr(fingerprint, instr(fingerprint, ' [') + 1), coalesce(json_extract(stat, '$[0]'), 0)
FROM (
    SELECT *, CASE WHEN fingerprint GLOB '[0-9]*'
        THEN '[' || replace(substr(fingerprint, 1, instr(fingerprint, ' [') - 1), ' ', ',') || ']' END AS stat
    FROM files
);
DROP TABLE files;
ALTER TABLE new_files RENAME TO files;
CREATE INDEX files_gone ON files (first) WHERE gone;
CREATE INDEX files_gone_by_end ON files (last) WHERE gone;

-- The paths by which `index` reached a file, with their links not followed.
CREATE TABLE file_names (name BLOB PRIMARY KEY, file INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX file_names_by_file ON file_names (file);

-- Format 1 called an index complete even if a file was not read to its end.
UPDATE facts SET value = json_set(value, '$.complete', json('false'), '$.coverage', 0.99)
WHERE name = 'corpus' AND json_extract(value, '$.complete') AND EXISTS (SELECT 1 FROM files WHERE state = 'failed');
