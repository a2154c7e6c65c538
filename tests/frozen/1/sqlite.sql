PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE assay_schema (version INTEGER NOT NULL);
INSERT INTO assay_schema VALUES(1);
CREATE TABLE chats (
    id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    source TEXT NOT NULL DEFAULT '',
    shared INTEGER NOT NULL DEFAULT 0,
    title TEXT NOT NULL,
    folded_title TEXT NOT NULL DEFAULT '',
    updated_at TEXT NOT NULL
);
INSERT INTO chats VALUES('answered','admin','default',1,'Notes','notes','2027-01-02T14:22:07.073Z');
INSERT INTO chats VALUES('paused','admin','default',0,'What do the notes say?','','2027-01-02T14:22:07.124Z');
INSERT INTO chats VALUES('interrupted','admin','default',0,'And then?','','2027-01-02T14:22:07.842Z');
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
INSERT INTO turns VALUES('answered',0,'2027-01-02T14:22:06.910Z','77deb4f0b2eca51c6e364c85','bc0da6bba209cdffb11276dd','anthropic http://127.0.0.1:43661/v1/messages claude-sonnet-5-6 2 86ca4d342631561f',1,0,'',1,769,'',0,0,0,0,'what do the notes say?','What do the notes say?','{"rating":"up","comment":"Ça va"}','','{"status":"complete","mode":"model","timeZone":"UTC","usage":{"rounds":2,"inputTokens":200,"cachedInputTokens":120,"outputTokens":40},"figures":[],"assumptions":[],"caveats":[],"warnings":[],"confidence":"high","approvals":[]}','[{"number":1,"rows":2,"columns":[{"name":"body","kind":"text"}]}]',replace('Result r1 came from: SELECT body FROM notes ORDER BY id\nYou answered: A dog and a car.\n','\n',char(10)),'{"role":"user","content":[{"type":"text","text":"Today is Saturday 2027-01-02, in the time zone UTC.\n\nWhat do the notes say?"}]},{"role":"assistant","content":[{"type":"tool_use","id":"call_1_0","name":"executeSQL","input":{"explanation":"Running the query","sql":"SELECT body FROM notes ORDER BY id"}}]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"call_1_0","content":"r1: 2 rows\nbody\nthe dog barked\nZoë''s car broke down\n"}]},{"role":"assistant","content":[{"type":"text","text":"A dog and a car."}]}','[{"type":"step-start"},{"type":"tool-executeSQL","toolCallId":"call_1_0","input":{"explanation":"Running the query","sql":"SELECT body FROM notes ORDER BY id"},"state":"output-available","output":{"id":"r1","sql":"SELECT body FROM notes ORDER BY id","columns":[{"name":"body","type":"TEXT","kind":"text"}],"rows":[["the dog barked"],["Zoë''s car broke down"]],"truncated":false,"ms":0.7,"warnings":[]},"approval":{"id":"f7db3b747f8bf6aa71efbd1e","approved":true}},{"type":"step-start"},{"type":"text","state":"done","text":"A dog and a car."}]');
INSERT INTO turns VALUES('paused',0,'2027-01-02T14:22:07.124Z','46823563dba0b5a6b4532c4d','0af12adc7f3cfcad260c59e6','',1,0,'',0,654,'',0,0,0,0,'what do the notes say?','What do the notes say?','','{"key":"anthropic http://127.0.0.1:43661/v1/messages claude-sonnet-5-6 2 86ca4d342631561f","lean":false,"settled":22,"queries":"","blocks":0,"corrected":false,"rounds":1,"inputTokens":100,"cachedInputTokens":60,"outputTokens":20,"draft":"","exhibits":[],"calls":[{"id":"call_3_0","name":"executeSQL","input":"{\"explanation\":\"Running the query\",\"sql\":\"SELECT body FROM notes ORDER BY id\"}","preface":"","shownId":"call_3_0","approvalId":"597be3d7d039deb053d1988a"}]}','{"status":"awaiting-approval","mode":"model","timeZone":"UTC","usage":{"rounds":1,"inputTokens":100,"cachedInputTokens":60,"outputTokens":20},"figures":[],"assumptions":[],"caveats":[],"warnings":[],"confidence":"none","approvals":[{"id":"597be3d7d039deb053d1988a","toolCallId":"call_3_0","sql":"SELECT body FROM notes ORDER BY id","tables":["notes"],"assumptions":[],"caveats":[],"warnings":[],"estimate":{"cost":2}}]}','[]',replace('It was not answered.\n','\n',char(10)),'{"role":"user","content":[{"type":"text","text":"Today is Saturday 2027-01-02, in the time zone UTC.\n\nWhat do the notes say?"}]},{"role":"assistant","content":[{"type":"tool_use","id":"call_3_0","name":"executeSQL","input":{"explanation":"Running the query","sql":"SELECT body FROM notes ORDER BY id"}}]}','[{"type":"step-start"},{"type":"tool-executeSQL","toolCallId":"call_3_0","input":{"explanation":"Running the query","sql":"SELECT body FROM notes ORDER BY id"},"state":"approval-requested","approval":{"id":"597be3d7d039deb053d1988a"}}]');
INSERT INTO turns VALUES('interrupted',0,'2027-01-02T14:22:07.842Z','b6f44c3c-917d-40c5-8d09-efa437127009','e6efdc6d9388118577612d63','',0,0,'',0,0,'3321657945343513588.1',0,0,0,0,'and then?','And then?','','','','','','','');
CREATE TABLE relay (
    chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    lease TEXT NOT NULL,
    piece INTEGER NOT NULL,
    is_last INTEGER NOT NULL,
    sent_at BIGINT NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (chat_id, lease, piece)
);
INSERT INTO relay VALUES('interrupted','3321657945343513588.1',0,0,0,': waiting');
CREATE TABLE boards (
    id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    UNIQUE (owner, folded_name)
);
INSERT INTO boards VALUES('0befd3dfd1d7f956','admin','Notes','notes','2027-01-02T14:22:07.273Z');
CREATE TABLE tiles (
    id TEXT PRIMARY KEY,
    board_id TEXT NOT NULL REFERENCES boards ON DELETE CASCADE,
    position INTEGER NOT NULL,
    title TEXT NOT NULL,
    source TEXT NOT NULL,
    chart TEXT NOT NULL,
    statement TEXT NOT NULL
);
INSERT INTO tiles VALUES('e59fbdbce126a99d','0befd3dfd1d7f956',1,'All notes','default','null','SELECT body FROM notes ORDER BY id');
CREATE TABLE runs (
    owner TEXT NOT NULL,
    source TEXT NOT NULL,
    id TEXT NOT NULL,
    ran_at TEXT NOT NULL,
    outcome TEXT NOT NULL,
    statement TEXT NOT NULL,
    PRIMARY KEY (owner, source, id)
);
INSERT INTO runs VALUES('admin','default','db2d8513606172ed673f2752b9bc38e130a4b112473ae20d69ee6df3340124c1','2027-01-02T14:22:07.309Z','{"rows":1,"truncated":false,"ms":0.6}','SELECT count(*) FROM notes');
CREATE TABLE topics (name TEXT PRIMARY KEY, version BIGINT NOT NULL);
INSERT INTO topics VALUES('indexes',1);
INSERT INTO topics VALUES('accounts',3);
INSERT INTO topics VALUES('connections',1);
INSERT INTO topics VALUES('catalog',1);
CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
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
INSERT INTO audit VALUES(1,'2027-01-02T14:22:05.111Z','admin','cli','default','','index.build','ok','','notes.body');
INSERT INTO audit VALUES(2,'2027-01-02T14:22:06.220Z','admin','api','','','user.create','ok','name: "reader", password: set, dailyTokens: 1000','reader');
INSERT INTO audit VALUES(3,'2027-01-02T14:22:06.241Z','admin','api','','','token.create','ok','fbfedd5caa13b3ad85952a8c ','reader');
INSERT INTO audit VALUES(4,'2027-01-02T14:22:06.606Z','reader','page','','','signin','ok','by password from 127.0.0.1','reader');
INSERT INTO audit VALUES(5,'2027-01-02T14:22:06.729Z','admin','api','','','connection.add','ok','','other');
INSERT INTO audit VALUES(6,'2027-01-02T14:22:06.867Z','admin','api','default','','catalog.write','ok','in the store','tables/notes.yaml');
INSERT INTO audit VALUES(7,'2027-01-02T14:22:06.954Z','admin','api','default','answered','question','ok','','What do the notes say?');
INSERT INTO audit VALUES(8,'2027-01-02T14:22:07.024Z','admin','api','default','answered','approval.request','ok','','SELECT body FROM notes ORDER BY id');
INSERT INTO audit VALUES(9,'2027-01-02T14:22:07.094Z','admin','api','default','answered','approval.grant','ok','','SELECT body FROM notes ORDER BY id');
INSERT INTO audit VALUES(10,'2027-01-02T14:22:07.095Z','admin','api','default','answered','statement','ok','2 rows in 0.7 ms','SELECT body FROM notes ORDER BY id');
INSERT INTO audit VALUES(11,'2027-01-02T14:22:07.107Z','admin','api','default','answered','answer','ok','confidence high; figures 0, unsupported 0; warnings 0','What do the notes say?');
INSERT INTO audit VALUES(12,'2027-01-02T14:22:07.135Z','admin','api','default','paused','question','ok','','What do the notes say?');
INSERT INTO audit VALUES(13,'2027-01-02T14:22:07.149Z','admin','api','default','paused','approval.request','ok','','SELECT body FROM notes ORDER BY id');
INSERT INTO audit VALUES(14,'2027-01-02T14:22:07.228Z','admin','api','default','answered','feedback','ok','up: Ça va','What do the notes say?');
INSERT INTO audit VALUES(15,'2027-01-02T14:22:07.258Z','admin','api','default','answered','chat.rename','ok','','Notes');
INSERT INTO audit VALUES(16,'2027-01-02T14:22:07.258Z','admin','api','default','answered','chat.share','ok','','Notes');
INSERT INTO audit VALUES(17,'2027-01-02T14:22:07.294Z','admin','api','default','answered','board.pin','ok','SELECT body FROM notes ORDER BY id','Notes');
INSERT INTO audit VALUES(18,'2027-01-02T14:22:07.309Z','admin','api','default','','statement','ok','1 row in 0.6 ms','SELECT count(*) FROM notes');
CREATE TABLE connections (
    name TEXT PRIMARY KEY,
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    updated_by TEXT NOT NULL,
    sealed TEXT NOT NULL
);
INSERT INTO connections VALUES('other','2027-01-02T14:22:06.709Z','2027-01-02T14:22:06.709Z','admin','3312cfcbcb812e5826ab2186fbaf3e8a46e2c97cc38b9a2704e38b4c74cacd606b1732b83a6bbcca35883393a94b275cd16d0679bdb5f20bfb88f98b101f2be65f9a0308ce4dc33575e7573af1182df84eac093158353606003f8a4aa9af');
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
INSERT INTO catalog_edits VALUES('default/notes.db','tables/notes.yaml','"08d25c74c85f3aadb58e0d1ba846b156"',0,0,'2027-01-02T14:22:06.832Z','admin',replace('name: notes\ncolumns:\n  - name: id\n    primary_key: true\n  - name: body\ndescription: Edited in the page\n','\n',char(10)));
CREATE TABLE catalog_revisions (source TEXT PRIMARY KEY, revision BIGINT NOT NULL);
INSERT INTO catalog_revisions VALUES('default/notes.db',1);
CREATE TABLE accounts (generation BIGINT NOT NULL);
INSERT INTO accounts VALUES(4);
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
INSERT INTO users VALUES('4edd8db76277ea6e67a1ead8','reader','viewer','$argon2id$v=19$m=32768,t=3,p=1$8x9Cdxrtme3YBIJaLbePlQ$tdWfDlissP/Jdx/gpH9KDImC9mgFiQZCeMuG8CicG2g','','','1000',0,'2027-01-02T14:22:06.194Z');
CREATE TABLE credentials (
    id TEXT PRIMARY KEY,
    digest TEXT NOT NULL,
    user_id TEXT NOT NULL,
    token_id TEXT NOT NULL,
    label TEXT NOT NULL,
    created_at TEXT NOT NULL,
    expires BIGINT NOT NULL
);
INSERT INTO credentials VALUES('fbfedd5caa13b3ad85952a8c','bf210120fba42859d6664afe1b34993c0891bb700f5de9e4ec3257731f0025c0','4edd8db76277ea6e67a1ead8','','','2027-01-02T14:22:06.241Z',0);
INSERT INTO credentials VALUES('6e972ceda513e8f8b4bf0e62','f523adf8c1af7623500f08f70f2193a5a26649938e3bc057b4be5f447533bab9','4edd8db76277ea6e67a1ead8','','','2027-01-02T14:22:06.599Z',1801491726);
CREATE TABLE usage (
    day TEXT NOT NULL,
    user_id TEXT NOT NULL,
    name TEXT NOT NULL,
    turns BIGINT NOT NULL,
    tokens BIGINT NOT NULL,
    PRIMARY KEY (day, user_id)
);
INSERT INTO usage VALUES('2027-01-02','admin','admin',2,360);
CREATE TABLE semantic_indexes (
    id TEXT PRIMARY KEY,
    source TEXT NOT NULL,
    database_name TEXT NOT NULL,
    schema_name TEXT NOT NULL,
    table_name TEXT NOT NULL,
    column_name TEXT NOT NULL,
    key_columns TEXT NOT NULL,
    model TEXT NOT NULL,
    probe BLOB NOT NULL,
    built_at TEXT NOT NULL DEFAULT '',
    row_count BIGINT NOT NULL DEFAULT 0
);
INSERT INTO semantic_indexes VALUES('588dccdd6caf2838','default','notes.db','main','notes','body','id','mock-embedder',X'00007f8100000000000000000000000000007f000000000000000000000000000000000000000081000000000081000000000000000000008100008100000000000000000000008100000000810000000000000000000000008100000000000000000000000000000000000081007f0000000000000000000000000000000000000000000000000000000000000000000000008100000000000000000000810000008100000000008100000000000000000000000000000000000000000000000000000000000000','2027-01-02T14:22:05.101Z',2);
CREATE TABLE semantic_rows (
    index_id TEXT NOT NULL REFERENCES semantic_indexes ON DELETE CASCADE,
    row_key TEXT NOT NULL,
    digest TEXT NOT NULL,
    vectors BLOB NOT NULL,
    PRIMARY KEY (index_id, row_key)
);
INSERT INTO semantic_rows VALUES('588dccdd6caf2838','1','93f2f9dfb6afa311',X'00000000000000000000007f0000000000007f00000000000000000000007f000000000000000000000000000000000000007f00000000000000000000000000000000000000000000000000000000000000000000810081000000000000000000000081810000000000000000000000810000000000000000007f00000000000000000000000081000000000000000000000000000000000000000000000000000000000000000000007f0000000000000000000000000000000000000000000000000000000000');
INSERT INTO semantic_rows VALUES('588dccdd6caf2838','2','46c2a61cda552d0b',X'7f000000000081000000000000000000000000000000000000007f000000007f00000000007f007f007f00000000000000008100000000000000008100000000000000000000000000007f000000000000000000000000000000007f000000000000000000000081000000000081008100810000000000000000000000000000007f00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000081810000000000000000000000000000000000000000');
CREATE INDEX chats_by_owner ON chats (owner, updated_at);
CREATE INDEX tiles_by_board ON tiles (board_id);
COMMIT;
