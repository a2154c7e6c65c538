-- Loaded after hidden.sql. The catalog also hides old_diary.private.
ALTER TABLE cards ADD COLUMN again AS (lower("last digits"));
CREATE VIRTUAL TABLE people_search USING fts5(name, ssn, content='people', content_rowid='id');
CREATE VIRTUAL TABLE name_search USING fts5(name, content = people);
CREATE VIRTUAL TABLE old_search USING fts4(content="people", name, ssn);
CREATE VIRTUAL TABLE box_search USING fts5(contents, content=vault);
CREATE VIRTUAL TABLE people_words USING fts5vocab(people_search, 'row');
CREATE VIRTUAL TABLE name_words USING fts5vocab('name_search', 'row');
CREATE VIRTUAL TABLE old_words USING fts4aux(old_search);
CREATE VIRTUAL TABLE bare_search USING fts5(content, content='');
CREATE VIRTUAL TABLE old_diary USING fts4(title, private);
CREATE VIEW stored_diary AS SELECT c1private AS line FROM old_diary_content;
INSERT INTO people_search (people_search) VALUES ('rebuild');
INSERT INTO name_search (name_search) VALUES ('rebuild');
INSERT INTO old_search (old_search) VALUES ('rebuild');
INSERT INTO old_diary VALUES ('Monday', 'LEAKED-12');
