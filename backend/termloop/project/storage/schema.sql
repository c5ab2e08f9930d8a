-- Format version 2. A change to this file needs a new version and a file in migrations/.

CREATE TABLE properties (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL -- JSON
);

-- The text is kept so that the cache can be rebuilt after the user's files have moved.
CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    text TEXT NOT NULL,
    pages TEXT NOT NULL -- JSON list of offsets
);

-- Nothing is deleted from these two tables: an edited row, a deleted annotation, or an import that is taken back, is
-- marked as withdrawn. `Submission` and `Verdict` describe the columns.
CREATE TABLE submissions (
    id INTEGER PRIMARY KEY,
    origin TEXT NOT NULL,
    annotator TEXT NOT NULL,
    at TEXT NOT NULL,
    seconds REAL,
    flips INTEGER,
    sent_back TEXT,
    withdrawn_at TEXT,
    source TEXT NOT NULL DEFAULT '',
    annotation_id INTEGER
);
CREATE INDEX submissions_by_origin ON submissions (origin);
CREATE INDEX send_backs ON submissions (sent_back) WHERE sent_back NOT NULL;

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
CREATE INDEX verdicts_by_submission ON verdicts (submission);

-- A merge, rename or split. It stands for as long as its submission does.
CREATE TABLE edits (
    id INTEGER PRIMARY KEY,
    submission INTEGER NOT NULL REFERENCES submissions (id),
    kind TEXT NOT NULL,
    term TEXT NOT NULL,
    other TEXT NOT NULL
);

-- The audit samples. `AuditSample` describes the record.
CREATE TABLE draws (
    id INTEGER PRIMARY KEY,
    term TEXT NOT NULL UNIQUE,
    record TEXT NOT NULL -- JSON
);

-- The sheets and passages that have been served, as last seen. `TaskRecord` describes the columns.
CREATE TABLE sheets (
    number INTEGER PRIMARY KEY,
    origin TEXT NOT NULL UNIQUE,
    terms TEXT NOT NULL, -- JSON list
    state TEXT NOT NULL,
    purpose TEXT NOT NULL,
    passage TEXT NOT NULL, -- empty for a sheet of rows
    last_known_verdict INTEGER NOT NULL DEFAULT 0 -- a later verdict on one of its terms supersedes an untouched row
);

-- AUTOINCREMENT, because a round's number is its model version and must never be used twice.
CREATE TABLE rounds (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    record TEXT NOT NULL -- JSON
);

-- Each decided or renamed row that has been exported, with the last export that had it, so that a row which comes back
-- unchanged is not taken for a verdict or a rename.
CREATE TABLE exported_rows (
    term TEXT NOT NULL,
    status TEXT NOT NULL,
    forms TEXT NOT NULL, -- JSON
    export_number INTEGER NOT NULL,
    last_verdict_id INTEGER NOT NULL,
    PRIMARY KEY (term, status, forms)
) WITHOUT ROWID;

-- Digests of the plain-text exports in which format version 1 did not mark its guesses.
CREATE TABLE unmarked_guesses (
    digest TEXT PRIMARY KEY
);
