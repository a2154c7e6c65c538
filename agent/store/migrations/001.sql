-- Runs on SQLite and on PostgreSQL, with each {word} replaced by that engine's spelling.
-- Times are ISO 8601 in UTC, so that they sort as text.

CREATE TABLE assay_schema (version INTEGER NOT NULL);
INSERT INTO assay_schema VALUES (0);

CREATE TABLE chats (
    id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    source TEXT NOT NULL DEFAULT '',
    shared INTEGER NOT NULL DEFAULT 0,
    title TEXT NOT NULL,
    folded_title TEXT NOT NULL DEFAULT '',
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
    database_role TEXT NOT NULL DEFAULT '',
    -- The number of the chat's latest result when the turn ended, and the bytes of its answer.
    last_result INTEGER NOT NULL DEFAULT 0,
    answer_bytes BIGINT NOT NULL DEFAULT 0,
    -- The lease of a running turn, and what other replicas ask of it. Instants are in ms.
    lease TEXT NOT NULL DEFAULT '',
    leased_until BIGINT NOT NULL DEFAULT 0,
    is_abandoned INTEGER NOT NULL DEFAULT 0,
    followed_until BIGINT NOT NULL DEFAULT 0,
    stop_asked INTEGER NOT NULL DEFAULT 0,
    folded_question TEXT NOT NULL DEFAULT '',
    question TEXT NOT NULL,
    feedback TEXT NOT NULL DEFAULT '',
    pending TEXT NOT NULL DEFAULT '',
    metadata TEXT NOT NULL DEFAULT '',
    results TEXT NOT NULL DEFAULT '',
    recap TEXT NOT NULL DEFAULT '',
    transcript TEXT NOT NULL DEFAULT '',
    parts TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (chat_id, position)
);

-- Pieces of a running turn's stream, on their way to a listener at another replica.
CREATE TABLE relay (
    chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    lease TEXT NOT NULL,
    piece INTEGER NOT NULL,
    is_last INTEGER NOT NULL,
    sent_at BIGINT NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (chat_id, lease, piece)
);

CREATE TABLE boards (
    id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    UNIQUE (owner, folded_name)
);

CREATE TABLE tiles (
    id TEXT PRIMARY KEY,
    board_id TEXT NOT NULL REFERENCES boards ON DELETE CASCADE,
    position INTEGER NOT NULL,
    title TEXT NOT NULL,
    source TEXT NOT NULL,
    chart TEXT NOT NULL,
    statement TEXT NOT NULL
);
CREATE INDEX tiles_by_board ON tiles (board_id);

-- The workbench's history. The id is the statement's digest.
CREATE TABLE runs (
    owner TEXT NOT NULL,
    source TEXT NOT NULL,
    id TEXT NOT NULL,
    ran_at TEXT NOT NULL,
    outcome TEXT NOT NULL,
    statement TEXT NOT NULL,
    PRIMARY KEY (owner, source, id)
);

CREATE TABLE topics (name TEXT PRIMARY KEY, version BIGINT NOT NULL);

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

-- Sources added at run time. The URL and token are sealed under a key that is not in the store.
CREATE TABLE connections (
    name TEXT PRIMARY KEY,
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    updated_by TEXT NOT NULL,
    sealed TEXT NOT NULL
);

-- Catalog files that were changed in the page. The base is the version of the deployed file.
CREATE TABLE catalog_edits (
    source TEXT NOT NULL,
    path TEXT NOT NULL,
    base TEXT NOT NULL,
    deletes INTEGER NOT NULL,
    retired INTEGER NOT NULL,
    edited_at TEXT NOT NULL,
    edited_by TEXT NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (source, path)
);
CREATE TABLE catalog_revisions (source TEXT PRIMARY KEY, revision BIGINT NOT NULL);

-- One row, which counts the changes to the next two tables.
CREATE TABLE accounts (generation BIGINT NOT NULL);
INSERT INTO accounts VALUES (1);

CREATE TABLE users (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    password_hash TEXT NOT NULL,
    sources TEXT NOT NULL,
    database_role TEXT NOT NULL,
    daily_tokens TEXT NOT NULL,
    disabled INTEGER NOT NULL,
    created_at TEXT NOT NULL
);

-- API tokens, whose expires is 0, and sessions. Whoever holds ASSAY_TOKEN has sessions but no user.
CREATE TABLE credentials (
    id TEXT PRIMARY KEY,
    digest TEXT NOT NULL,
    user_id TEXT NOT NULL,
    token_id TEXT NOT NULL,
    label TEXT NOT NULL,
    created_at TEXT NOT NULL,
    expires BIGINT NOT NULL
);

CREATE TABLE usage (
    day TEXT NOT NULL,
    user_id TEXT NOT NULL,
    name TEXT NOT NULL,
    turns BIGINT NOT NULL,
    tokens BIGINT NOT NULL,
    PRIMARY KEY (day, user_id)
);

-- See agent/store/indexes.h.
CREATE TABLE semantic_indexes (
    id TEXT PRIMARY KEY,
    source TEXT NOT NULL,
    database_name TEXT NOT NULL,
    schema_name TEXT NOT NULL,
    table_name TEXT NOT NULL,
    column_name TEXT NOT NULL,
    key_columns TEXT NOT NULL,
    model TEXT NOT NULL,
    probe {bytes} NOT NULL,
    built_at TEXT NOT NULL DEFAULT '',
    row_count BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE semantic_rows (
    index_id TEXT NOT NULL REFERENCES semantic_indexes ON DELETE CASCADE,
    row_key TEXT NOT NULL,
    digest TEXT NOT NULL,
    vectors {bytes} NOT NULL,
    PRIMARY KEY (index_id, row_key)
);
