-- From format version 1 to 2. Released migrations are never edited.

ALTER TABLE submissions ADD COLUMN source TEXT NOT NULL DEFAULT '';
ALTER TABLE submissions ADD COLUMN annotation_id INTEGER;
UPDATE submissions SET source = CASE substr(origin, 1, instr(origin, ':'))
    WHEN 'sheet:' THEN 'sheet'
    WHEN 'file:' THEN 'table'
    WHEN 'glossary:' THEN 'glossary'
    WHEN 'ruling:' THEN 'ruling'
    WHEN 'add:' THEN 'addition'
    ELSE 'api'
END;
UPDATE submissions SET origin = substr(origin, instr(origin, ':') + 1) WHERE source != 'sheet';
CREATE INDEX send_backs ON submissions (sent_back) WHERE sent_back NOT NULL;

-- Version 1 ordered verdicts by timestamp. Renumbering keeps that order.
ALTER TABLE verdicts RENAME TO verdicts_1;
CREATE TABLE verdicts (
    id INTEGER PRIMARY KEY,
    submission INTEGER NOT NULL REFERENCES submissions (id),
    term TEXT NOT NULL,
    accepted INTEGER NOT NULL CHECK (accepted IN (0, 1)),
    at TEXT NOT NULL,
    is_explicit INTEGER NOT NULL,
    is_superseded INTEGER NOT NULL,
    is_tie_break INTEGER NOT NULL,
    is_asked_again INTEGER NOT NULL DEFAULT 0,
    withdrawn_at TEXT
);
-- Version 1 did not record which rows were left as shown.
INSERT INTO verdicts (submission, term, accepted, at, is_explicit, is_superseded, is_tie_break, is_asked_again)
SELECT submission, term, accepted, verdicts_1.at, 1, 0,
    origin IN (SELECT origin FROM sheets WHERE purpose = 'tie-break'),
    term IN (SELECT atom FROM properties, json_each(properties.value) WHERE name = 'reserved for ' || annotator)
FROM verdicts_1 JOIN submissions ON submissions.id = submission
ORDER BY verdicts_1.at, verdicts_1.id;
DROP TABLE verdicts_1;
CREATE INDEX verdicts_by_submission ON verdicts (submission);

ALTER TABLE sheets ADD COLUMN last_known_verdict INTEGER NOT NULL DEFAULT 0;
UPDATE sheets SET last_known_verdict = (SELECT coalesce(max(id), 0) FROM verdicts)
WHERE purpose IN ('second opinion', 'tie-break');

-- Version 1 did not record what it exported, so any verdict may have been in an export.
CREATE TABLE exported_rows (
    term TEXT NOT NULL,
    status TEXT NOT NULL,
    forms TEXT NOT NULL, -- JSON
    export_number INTEGER NOT NULL,
    last_verdict_id INTEGER NOT NULL,
    PRIMARY KEY (term, status, forms)
) WITHOUT ROWID;
INSERT INTO exported_rows
SELECT DISTINCT term, iif(accepted, 'accepted', 'rejected'), 'null', 0, (SELECT max(id) FROM verdicts)
FROM verdicts JOIN submissions ON submissions.id = submission WHERE submissions.withdrawn_at IS NULL;

DELETE FROM properties WHERE name = 'glossaries';
