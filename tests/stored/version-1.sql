BEGIN TRANSACTION;
CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    text TEXT NOT NULL,
    pages TEXT NOT NULL -- JSON list of offsets
);
INSERT INTO "documents" VALUES(1,'pumps.txt','The fuel pump feeds the engine through a fuel filter. Two fuel pumps share one fuel pump relay.
A worn impeller lowers the flow rate, and cavitation damages the impeller. Check the flow rate weekly.
The pressure relief valve opens when the discharge pressure is too high. Replace the shaft seal yearly.
Air in the suction line causes cavitation. Bleed the suction line, then restart the centrifugal pump.','[]');
INSERT INTO "documents" VALUES(2,'brakes.pdf','The brake system uses hydraulic fluid. A master cylinder pushes hydraulic fluid to each brake caliper.
The annual report describes the system. An annual ring shows the age of the timber in the old frame.
Worn brake pads score the brake disc. A technician measures the brake disc with a micrometer.
The state of the art in braking is described in a separate chapter, which customers rarely read.','[0, 206]');
CREATE TABLE draws (
    id INTEGER PRIMARY KEY,
    term TEXT NOT NULL UNIQUE,
    record TEXT NOT NULL -- JSON
);
INSERT INTO "draws" VALUES(1,'pumps share','{"probability": 0.013712217099964619, "predicted": false, "weight": 331.4540780856215, "after": 0}');
INSERT INTO "draws" VALUES(2,'shaft seal yearly','{"probability": 0.35015594959259033, "predicted": true, "weight": 15.0, "after": 0}');
CREATE TABLE edits (
    id INTEGER PRIMARY KEY,
    submission INTEGER NOT NULL REFERENCES submissions (id),
    kind TEXT NOT NULL,
    term TEXT NOT NULL,
    other TEXT NOT NULL
);
INSERT INTO "edits" VALUES(1,9,'rename','flow rate','rate of flow');
INSERT INTO "edits" VALUES(2,10,'merge','brake disc','brake pads');
INSERT INTO "edits" VALUES(3,11,'split','fuel pumps','');
CREATE TABLE properties (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL -- JSON
);
INSERT INTO "properties" VALUES('id','"845cf11aa960"');
INSERT INTO "properties" VALUES('settings','{"lang": "en", "tagger": null, "identifier": "auto", "max_words": 8, "word_table": "none", "encoder": false, "starter": true, "seed": 0, "learner": "cotrain"}');
INSERT INTO "properties" VALUES('model','null');
INSERT INTO "properties" VALUES('intake','{"stamp": "ff694eb3361675ad4f871b9764501ac998ac9966be0015db354432847a15acf1", "batches": [2], "characters": [798]}');
INSERT INTO "properties" VALUES('before 2','[1, {"intake": {"stamp": "3f5f41b839145d9217bae09ac66b80b2cd7eab7c2e5c887337d7862a0fd1928b", "batches": [1], "characters": [404]}}]');
INSERT INTO "properties" VALUES('shares','{"audit": 0.2, "second_opinions": 0.1}');
CREATE TABLE rounds (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    record TEXT NOT NULL -- JSON
);
INSERT INTO "rounds" VALUES(1,'{"number": 0, "at": "2027-01-02T19:28:32.796695Z", "seconds": 2.238, "accepted": 2, "rejected": 0, "pseudo_terms": 0, "pseudo_non_terms": 0, "threshold": 0.28012314438819885, "device": "cpu", "settings": {"lang": "en", "tagger": null, "identifier": "auto", "max_words": 8, "word_table": "none", "encoder": false, "starter": true, "seed": 0, "learner": "cotrain"}, "error": null}');
INSERT INTO "rounds" VALUES(2,'{"number": 0, "at": "2027-01-02T19:28:35.128606Z", "seconds": 0.205, "accepted": 4, "rejected": 2, "pseudo_terms": 22, "pseudo_non_terms": 144, "threshold": 0.3289833664894104, "device": "cpu", "settings": {"lang": "en", "tagger": null, "identifier": "auto", "max_words": 8, "word_table": "none", "encoder": false, "starter": true, "seed": 0, "learner": "cotrain"}, "error": null}');
CREATE TABLE sheets (
    number INTEGER PRIMARY KEY,
    origin TEXT NOT NULL UNIQUE,
    terms TEXT NOT NULL, -- JSON list
    state TEXT NOT NULL,
    purpose TEXT NOT NULL,
    passage TEXT NOT NULL -- empty for a sheet of rows
);
INSERT INTO "sheets" VALUES(1,'sheet:a/1','["impeller", "weekly", "brake disc", "flow rate"]','answered','teach','');
INSERT INTO "sheets" VALUES(2,'sheet:a/2','["impeller", "brake disc"]','answered','second opinion','');
INSERT INTO "sheets" VALUES(3,'sheet:a/3','["old frame"]','answered','teach','');
CREATE TABLE submissions (
    id INTEGER PRIMARY KEY,
    origin TEXT NOT NULL,
    annotator TEXT NOT NULL,
    at TEXT NOT NULL,
    seconds REAL,
    flips INTEGER,
    sent_back TEXT, -- the annotator whose earlier answers this sets aside
    withdrawn_at TEXT
);
INSERT INTO "submissions" VALUES(1,'glossary:glossary.csv','lead','2027-01-02T19:28:32.718202Z',NULL,NULL,NULL,NULL);
INSERT INTO "submissions" VALUES(2,'add:1 document(s)','lead','2027-01-02T19:28:32.786070Z',NULL,NULL,NULL,NULL);
INSERT INTO "submissions" VALUES(3,'sheet:a/1','annotator-1','2027-01-02T19:28:35.054256Z',20.0,1,NULL,NULL);
INSERT INTO "submissions" VALUES(4,'sheet:a/2','annotator-2','2027-01-02T19:28:35.055451Z',20.0,1,NULL,NULL);
INSERT INTO "submissions" VALUES(5,'sheet:a/3','annotator-3','2027-01-02T19:28:35.056528Z',20.0,1,NULL,NULL);
INSERT INTO "submissions" VALUES(6,'ruling:send-back annotator-3','lead','2027-01-02T19:28:35.060654Z',NULL,NULL,'annotator-3',NULL);
INSERT INTO "submissions" VALUES(7,'file:mistake.csv','lead','2027-01-02T19:28:35.062356Z',NULL,NULL,NULL,'2027-01-02T19:28:35.064591Z');
INSERT INTO "submissions" VALUES(8,'ruling:reject system','lead','2027-01-02T19:28:35.069261Z',NULL,NULL,NULL,NULL);
INSERT INTO "submissions" VALUES(9,'ruling:rename flow rate, rate of flow','lead','2027-01-02T19:28:35.073606Z',NULL,NULL,NULL,NULL);
INSERT INTO "submissions" VALUES(10,'ruling:merge brake disc, brake pads','lead','2027-01-02T19:28:35.095484Z',NULL,NULL,NULL,NULL);
INSERT INTO "submissions" VALUES(11,'ruling:split fuel pumps','lead','2027-01-02T19:28:35.110553Z',NULL,NULL,NULL,NULL);
CREATE TABLE unmarked_guesses (
    digest TEXT PRIMARY KEY
);
CREATE TABLE verdicts (
    id INTEGER PRIMARY KEY,
    submission INTEGER NOT NULL REFERENCES submissions (id),
    term TEXT NOT NULL,
    accepted INTEGER NOT NULL CHECK (accepted IN (0, 1)),
    at TEXT NOT NULL -- when this was first said: an edit to another row of its sheet does not renew it
);
INSERT INTO "verdicts" VALUES(1,1,'fuel pump',1,'2027-01-02T19:28:32.718202Z');
INSERT INTO "verdicts" VALUES(2,1,'shaft seal',1,'2027-01-02T19:28:32.718202Z');
INSERT INTO "verdicts" VALUES(3,1,'sluice gate',1,'2027-01-02T19:28:32.718202Z');
INSERT INTO "verdicts" VALUES(4,3,'impeller',1,'2027-01-02T19:28:35.054256Z');
INSERT INTO "verdicts" VALUES(5,3,'weekly',0,'2027-01-02T19:28:35.054256Z');
INSERT INTO "verdicts" VALUES(6,3,'brake disc',1,'2027-01-02T19:28:35.054256Z');
INSERT INTO "verdicts" VALUES(7,3,'flow rate',1,'2027-01-02T19:28:35.054256Z');
INSERT INTO "verdicts" VALUES(8,4,'impeller',0,'2027-01-02T19:28:35.055451Z');
INSERT INTO "verdicts" VALUES(9,4,'brake disc',1,'2027-01-02T19:28:35.055451Z');
INSERT INTO "verdicts" VALUES(10,5,'old frame',1,'2027-01-02T19:28:35.056528Z');
INSERT INTO "verdicts" VALUES(11,7,'annual report',1,'2027-01-02T19:28:35.062356Z');
INSERT INTO "verdicts" VALUES(12,8,'system',0,'2027-01-02T19:28:35.069261Z');
CREATE INDEX submissions_by_origin ON submissions (origin);
CREATE INDEX verdicts_by_submission ON verdicts (submission);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('rounds',2);
COMMIT;
PRAGMA user_version = 1;
