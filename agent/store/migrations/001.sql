-- Runs on SQLite and on PostgreSQL, with each {word} replaced by that engine's spelling.
-- Times are ISO 8601 in UTC, so that they sort as text.

CREATE TABLE assay_schema (version INTEGER NOT NULL);
INSERT INTO assay_schema VALUES (0);

CREATE TABLE chats (
    id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    title TEXT NOT NULL,
    updated_at TEXT NOT NULL
);
CREATE INDEX chats_by_owner ON chats (owner, updated_at);

-- The large columns come last, so that reading the others does not page them in.
CREATE TABLE turns (
    chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    position INTEGER NOT NULL,
    asked_at TEXT NOT NULL,
    question_id TEXT NOT NULL,
    answer_id TEXT NOT NULL,
    transcript_key TEXT NOT NULL DEFAULT '',
    starts_transcript INTEGER NOT NULL DEFAULT 0,
    is_private INTEGER NOT NULL DEFAULT 0,
    question TEXT NOT NULL,
    pending TEXT NOT NULL DEFAULT '',
    metadata TEXT NOT NULL DEFAULT '',
    results TEXT NOT NULL DEFAULT '',
    recap TEXT NOT NULL DEFAULT '',
    transcript TEXT NOT NULL DEFAULT '',
    parts TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (chat_id, position)
);

CREATE TABLE audit (
    id {serial},
    at TEXT NOT NULL,
    actor TEXT NOT NULL,
    via TEXT NOT NULL,
    source TEXT NOT NULL,
    chat_id TEXT NOT NULL,
    action TEXT NOT NULL,
    verdict TEXT NOT NULL,
    detail TEXT NOT NULL,
    subject TEXT NOT NULL
);
