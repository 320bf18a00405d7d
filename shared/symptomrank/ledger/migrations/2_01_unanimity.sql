-- `disputed`: a majority of the assessors found the sentence relevant, but not all of them.
ALTER TABLE judgments ADD COLUMN disputed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE training ADD COLUMN disputed INTEGER NOT NULL DEFAULT 0;

-- A training set's digest is of these fields.
UPDATE facts SET value = json_set(value, '$.digest', (
    SELECT digest_of(json_group_array(json_array(symptom, id, text, writer, relevant, disputed)))
    FROM training WHERE 'training/' || questionnaire = facts.name
)) WHERE name GLOB 'training/*' AND json_extract(value, '$.count');
