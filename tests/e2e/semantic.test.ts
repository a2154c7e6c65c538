/** The semanticSearch tool over an index in the store, and meanings in catalog search. */
import { describe, expect, test } from "vitest";
import { makeUser } from "../support/accounts.ts";
import { manyTables, writeFiles } from "../support/catalog.ts";
import { openChat, proseOf, say } from "../support/chat.ts";
import { readableDatabase, sqliteDatabase } from "../support/curate.ts";
import { testDatabase } from "../support/fixtures.ts";
import { call, overHttp, toolNames } from "../support/mcp.ts";
import { testMysqlDatabase } from "../support/mysql.ts";
import { uniqueName } from "../support/postgres.ts";
import { columnOf, NOTES, PUPPY, semanticSetting } from "../support/semantic.ts";

const notesInSqlite = async () => (await sqliteDatabase(NOTES)).readerUrl;

describe.each([
  { engine: "PostgreSQL", create: async (sql: string) => (await readableDatabase(sql)).readerUrl },
  { engine: "SQLite", create: async (sql: string) => (await sqliteDatabase(sql)).readerUrl },
  {
    engine: "MariaDB",
    create: async (sql: string) =>
      (await testMysqlDatabase({ sql: sql.replaceAll("\\", "\\\\") })).url,
  },
])("on $engine", ({ create }) => {
  test("finds rows by single and composite keys, over many pages", async () => {
    const { embed, serve, search, model } = await semanticSetting(
      await create(`${NOTES}
        CREATE TABLE parts (kit varchar(20), n bigint, label text, PRIMARY KEY (kit, n));
        INSERT INTO parts VALUES ('a,b', 1, 'nut'), ('a,b', 2, 'bolt'), ('O''x\\', 1, 'car'),
          ('O''x\\', 9007199254740992, 'tyre'), ('O''x\\', 9007199254740993, 'car door'),
          ('李', 1, 'red car seat cover');`),
    );
    await embed("notes.body");
    expect((await embed("parts.label", [], { ASSAY_MAX_ROWS: "2" })).embedded).toBe(6);
    const server = await serve();

    const { output } = await search(server, PUPPY);
    expect(output).toMatchObject({
      id: "r1",
      columns: ["id", "author", "body", "similarity"].map((name) => ({ name })),
      rows: [
        ["3", "Cy", "a dog", expect.stringMatching(/^0\.[67]/)],
        ["1", "Ann", "the dog barked", expect.stringMatching(/^0\.[56]/)],
      ],
      warnings: [],
    });
    expect(model.requests[0].system).toMatch(/can search \S*notes\.body, \S*parts\.label\./);
    expect(model.requests[1].results[0]).toContain("the dog barked");

    const parts = await search(server, {
      table: "parts",
      column: "label",
      text: "automobile",
      k: 3,
    });
    expect(columnOf(parts)).toEqual(["O'x\\", "O'x\\", "李"]);
    expect(columnOf(parts, 1)).toEqual(["1", "9007199254740993", "1"]);
  });
});

test("SQLite keys of any type are found again", async () => {
  const { readerUrl } = await sqliteDatabase(`CREATE TABLE t (id PRIMARY KEY, body);
    INSERT INTO t VALUES (1, 'dog'), ('1', 'a dog'), (0.1, 'a big dog'), (x'00ff', 'dog 1 2 3 4');`);
  const { embed, serve, search } = await semanticSetting(readerUrl);
  await embed("t.body", [], { ASSAY_MAX_ROWS: "2" });

  const part = await search(await serve(), { ...PUPPY, table: "t", k: 10 });

  expect(columnOf(part)).toEqual(["1", "1", "0.1", "\\x00ff"]);
});

test("each asker gets the best of the rows that they may see, and no trace of others", async () => {
  const [few, none] = [uniqueName("few"), uniqueName("none")];
  const database = await testDatabase({
    sql: `CREATE TABLE notes (id text PRIMARY KEY, body text);
      INSERT INTO notes SELECT 'secret' || i, 'dog' FROM generate_series(1, 600) i;
      INSERT INTO notes SELECT 'own' || i, 'rain ' || i FROM generate_series(1, 50) i;
      INSERT INTO notes VALUES ('own98', 'a dog'), ('own99', 'a big dog');
      CREATE ROLE ${few}; CREATE ROLE ${none}; GRANT SELECT ON notes TO ${few}, ${none};
      ALTER TABLE notes ENABLE ROW LEVEL SECURITY;
      CREATE POLICY own ON notes TO ${few} USING (id LIKE 'own%');`,
  });
  const { embed, serve, search, model } = await semanticSetting(database.url);
  await embed("notes.body");
  const server = await serve({ ASSAY_MAX_ROWS: "20" });

  const own = await search(await makeUser(server, { databaseRole: few }), PUPPY);
  const empty = await search(await makeUser(server, { databaseRole: none }), PUPPY);

  expect(columnOf(own)).toEqual(["own98", "own99"]);
  expect(columnOf(empty)).toEqual([]);
  expect(JSON.stringify([own, empty, model.requests])).not.toMatch(/secret\d/);
  expect(columnOf(await search(server, PUPPY), 1)).toEqual(["dog", "dog"]);
});

test("a deleted row is passed over, a changed one is flagged, and the search is audited", async () => {
  const database = await sqliteDatabase(NOTES);
  const { embed, serve, search } = await semanticSetting(database.readerUrl);
  await embed("notes.body");
  await database.query("DELETE FROM notes WHERE id = 3; UPDATE notes SET body = 'x' WHERE id = 1");
  const server = await serve();

  const part = await search(server, { ...PUPPY, columns: ["author"] });

  expect(columnOf(part)).toEqual(["Ann", "Bo"]);
  expect(part.output.warnings).toMatchObject([{ code: "stale_index" }]);
  expect((await server.get("/api/audit")).body.entries).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ action: "index.build", subject: "notes.body" }),
      expect.objectContaining({ action: "semantic.search", subject: "notes.body: puppy" }),
      expect.objectContaining({ action: "statement", subject: part.output.sql }),
    ]),
  );
});

test("bad input gets its reason, and a column hidden later cannot be searched", async () => {
  const { embed, serve, search, offers, home } = await semanticSetting(await notesInSqlite());
  await embed("notes.body");
  const server = await serve();
  const cases: [object, RegExp][] = [
    [{ column: "author" }, /no semantic index.*can be searched: notes.body/s],
    [{ column: "password_hash" }, /hidden/],
    [{ columns: ["password_hash"] }, /hidden/],
    [{ k: 101 }, /1 to 100/],
    [{ k: 1.5 }, /whole number/],
    [{ text: "x".repeat(9000) }, /8 KiB/],
  ];
  for (const [input, reason] of cases)
    expect((await search(server, { ...PUPPY, ...input })).errorText).toMatch(reason);

  writeFiles(home, {
    "semantic-catalog/tables/notes.yaml":
      "name: notes\ncolumns:\n  - {name: id, primary_key: true}\n  - {name: body, hidden: true}\n",
  });
  expect(await offers(await serve())).toBe(false);
  expect((await embed("notes.body", ["--drop"])).error).toBeUndefined();
});

test("private mode shows the rows to the user alone, and approval withholds the tool", async () => {
  const database = await sqliteDatabase(NOTES);
  const { embed, serve, search, offers, model, embeddings } = await semanticSetting(
    database.readerUrl,
  );
  await embed("notes.body");
  await database.query("UPDATE notes SET body = body || '!'");
  embeddings.requests.length = 0;

  const part = await search(await serve({ ASSAY_PRIVATE: "true" }), PUPPY);
  expect(columnOf(part)).toEqual(["3", "1"]);
  // A result's statement is recapped to the model, and sent to MCP clients.
  expect(part.output.sql).toBe("/* A semantic search of main.notes.body */");
  expect(JSON.stringify([model.requests, embeddings.requests])).not.toMatch(/barked|a dog/);
  expect(part.output.warnings[0].message).toContain("2 of these rows");
  expect(JSON.stringify(model.requests)).toContain("(stale_index): The text of some of these rows");

  const approving = await serve({ ASSAY_APPROVAL: "costly" });
  expect(await offers(approving)).toBe(false);
  expect((await search(approving, PUPPY)).errorText).toContain("no tool called");
});

test("stopping a turn ends its wait for the endpoint", async () => {
  const { embed, serve, search, embeddings } = await semanticSetting(await notesInSqlite());
  await embed("notes.body");
  const server = await serve();
  embeddings.intercept = () => "hang";
  const searching = search(server, PUPPY);
  await expect.poll(() => embeddings.texts()).toContain("puppy");

  const [chat] = (await server.get("/api/chats")).body.chats;
  await server.post(`/api/chat/${chat.id}/stop`);

  expect((await searching).errorText).toContain("cancelled");
});

test("an MCP client is offered the tool once there is an index", async () => {
  const { embed, serve } = await semanticSetting(await notesInSqlite());
  const client = await overHttp(await serve(), "sdk");
  expect(await toolNames(client)).not.toContain("semanticSearch");

  await embed("notes.body");

  await expect.poll(() => toolNames(client)).toContain("semanticSearch");
  expect((await call(client, "semanticSearch", PUPPY)).structuredContent.rows).toHaveLength(2);
});

describe("catalog search", () => {
  const files = Object.fromEntries(
    Object.entries({
      ...manyTables(300),
      "tables/clinic.yaml": "name: clinic\ncolumns:\n  - name: id\n  - name: password_hash\n",
    }).map(([path, text]) => [`semantic-catalog/${path}`, String(text)]),
  );

  test("finds a table by meaning, and embeds each table once", async () => {
    const { run, serve, embeddings, model } = await semanticSetting(await notesInSqlite(), files);
    const unset = { ASSAY_EMBEDDING_URL: "", ASSAY_EMBEDDING_MODEL: "" };
    const command = ["catalog", "search", "physician", "--limit", "1"];
    expect((await run(command, unset)).stdout).toBe("No table matches.\n");
    expect((await run(command)).stdout).toContain("clinic");
    expect(embeddings.texts().join()).not.toContain("password");
    embeddings.requests.length = 0;

    const server = await serve();
    expect(embeddings.requests).toEqual([]);
    const best = async () => (await server.get("/api/catalog/search?q=physician")).body.tables[0];
    await expect.poll(best).toMatchObject({ path: "tables/clinic.yaml" });
    model.enqueue({ text: "Hello." });
    await say(openChat(server), "physician");

    expect(model.requests[0].question).toMatch(/best first:\s+Table clinic/);
    expect(new Set(embeddings.texts()).size).toBe(2);
  });

  test.each(["fails", "hangs"])("goes by words while the endpoint %s", async (fault) => {
    const { serve, embeddings, model } = await semanticSetting(await notesInSqlite(), files);
    embeddings.intercept = () => (fault === "hangs" ? "hang" : { status: 400, body: {} });
    model.enqueue({ text: "Hello." });

    expect(proseOf(await say(openChat(await serve()), "clinic"))).toBe("Hello.");

    expect(model.requests[0].question).toMatch(/best first:\s+Table clinic/);
  });
});
