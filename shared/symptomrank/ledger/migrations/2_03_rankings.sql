-- The latest ranking of each symptom and method. `hits` is packed, and `notes` is JSON.
DROP TABLE rankings;
CREATE TABLE rankings (name TEXT PRIMARY KEY, key TEXT NOT NULL, hits BLOB NOT NULL, notes TEXT NOT NULL);
