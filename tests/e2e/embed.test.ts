/** `assay embed`, and the client of the embeddings endpoint. */
import { describe, expect, test } from "vitest";
import { startAssay } from "../support/assay.ts";
import { sqliteDatabase } from "../support/curate.ts";
import type { Answer } from "../support/embeddings.ts";
import type { Json } from "../support/json.ts";
import { columnOf, NOTES, PUPPY, semanticSetting } from "../support/semantic.ts";

const MANY = `WITH RECURSIVE n(i) AS (SELECT 6 UNION ALL SELECT i + 1 FROM n WHERE i < 200)
  INSERT INTO notes SELECT i, 'Flo', 'note ' || i, NULL FROM n;`;

async function setUp(sql = NOTES, files?: Record<string, string>) {
  const database = await sqliteDatabase(sql);
  return { database, ...(await semanticSetting(database.readerUrl, files)) };
}

test("a rerun follows changed, new, emptied and deleted rows, and embeds nothing else", async () => {
  const { database, embeddings, embed, serve, search } = await setUp(NOTES + MANY);
  expect(await embed("notes.body")).toMatchObject({ embedded: 198, blank: 2, dimensions: 200 });
  await database.query(`UPDATE notes SET body = 'rain' WHERE id = 1; DELETE FROM notes WHERE id = 3;
    UPDATE notes SET body = '' WHERE id = 2; INSERT INTO notes VALUES (0, 'Gil', 'old dog', NULL)`);
  embeddings.requests.length = 0;

  expect(await embed("NOTES.Body")).toMatchObject({ embedded: 2, unchanged: 195, removed: 2 });

  expect(embeddings.texts().slice(1)).toEqual(["old dog", "rain"]);
  expect(columnOf(await search(await serve(), { ...PUPPY, k: 1 }))).toEqual(["0"]);
});

test("an interrupted build is not offered, and resumes", async () => {
  const { embeddings, embed, doctor, home, env, serve, offers } = await setUp(NOTES + MANY);
  embeddings.intercept = (input) => (input.includes("note 150") ? "hang" : undefined);
  const running = startAssay(["embed", "notes.body"], { home, env });
  await expect.poll(() => embeddings.texts()).toContain("note 150");
  running.child.kill("SIGINT");
  const { status, stderr } = await running.ended;
  expect([status, stderr]).toEqual([1, expect.stringContaining("goes on from there")]);
  embeddings.intercept = undefined;

  const server = await serve();
  expect(await offers(server)).toBe(false);
  expect(await doctor()).toMatch(/warning +index.*unfini/);
  expect(await embed("notes.body")).toMatchObject({ embedded: 72, unchanged: 126 });
  await expect.poll(() => offers(server)).toBe(true);

  await embed("notes.body", ["--drop"]);
  await expect.poll(() => offers(server)).toBe(false);
  expect((await embed("notes.body", ["--drop"])).error.code).toBe("not_found");
});

test("another model is an error until the index is rebuilt", async () => {
  const { embeddings, embed, serve, search, doctor } = await setUp();
  await embed("notes.body");
  const renamed = await embed("notes.body", [], { ASSAY_EMBEDDING_MODEL: "other" });
  expect(renamed.error.message).toMatch(/mock-embedder.*other/);
  expect(renamed.error.hint).toContain("--rebuild");

  const server = await serve();
  embeddings.dimensions = 100;
  expect((await search(server, PUPPY)).errorText).toMatch(/200 dimensions.*gives 100/);
  Object.assign(embeddings, { dimensions: 200, weights: "second" });
  expect((await search(server, PUPPY)).errorText).toContain("another model");
  expect(await doctor()).toMatch(/failed +index .*another model/);

  expect(await embed("notes.body", ["--rebuild"])).toMatchObject({ embedded: 3, unchanged: 0 });
  await expect.poll(async () => (await search(server, PUPPY)).output?.rows.length).toBe(2);
  expect(await doctor()).toMatch(/ok +embedding .*\nok +index .*has 3 rows/);
});

test("a text that is too long for the model is split, with no word lost", async () => {
  const words = Array.from({ length: 500 }, (_, i) => `wörd${i}`);
  const long = [...words, "zebra ".repeat(30).trim()].join(" ");
  const { embeddings, embed, serve, search } = await setUp(
    `${NOTES} INSERT INTO notes VALUES (9, 'Hal', '${long}', NULL);`,
  );
  const accepted: string[] = [];
  embeddings.intercept = (input) => {
    if (input.some((text) => text.length > 300))
      return { status: 500, body: { error: { message: "input is too large to process" } } };
    accepted.push(...input);
  };

  expect(await embed("notes.body")).toMatchObject({ embedded: 4, split: 1 });

  expect(accepted.slice(4).join(" ")).toBe(long);
  expect(columnOf(await search(await serve(), { ...PUPPY, text: "zebra" }))[0]).toBe("9");
});

test("a busy endpoint is tried again, with the key", async () => {
  const { embeddings, embed } = await setUp();
  const busy = { status: 429, headers: { "retry-after-ms": "1" }, body: {} };
  embeddings.intercept = () => (embeddings.requests.length % 2 ? busy : undefined);

  expect((await embed("notes.body", [], { ASSAY_EMBEDDING_KEY: "k-1" })).embedded).toBe(3);

  const request = { path: "/v1/embeddings", headers: { authorization: "Bearer k-1" } };
  expect(embeddings.requests).toMatchObject([request, request, request, request]);
});

test("a faulty reply is an error that holds no key, and stores nothing", async () => {
  const key = "sk-0123456789abcdef";
  const each = (embedding: unknown) => (data: Json[]) => ({
    body: { data: data.map((item) => ({ ...item, embedding })) },
  });
  const faults: [string, (data: Json[]) => Answer][] = [
    ["out of order", (data) => ({ body: { data: data.toReversed() } })],
    ["2 vectors for 3 texts", (data) => ({ body: { data: data.slice(1) } })],
    ["mixed sizes", (data) => ({ body: { data: data.with(1, { index: 1, embedding: [1] }) } })],
    ["from 200 dimensions to 2", each([1, 2])],
    ["zeros", each([0, 0])],
    ["other than numbers", each([1, null])],
    ["other than a list", () => ({ body: "<html>" })],
    ["rejected the API key", () => ({ status: 401, body: { error: `Bad key ${key}` } })],
  ];
  const { embeddings, embed } = await setUp();

  for (const [message, answer] of faults) {
    embeddings.intercept = (input, data) => (input.length > 1 ? answer(data) : undefined);
    const { error } = await embed("notes.body", [], { ASSAY_EMBEDDING_KEY: key });
    expect(error.message).toContain(message);
    expect(JSON.stringify(error)).not.toContain(key);
  }
  embeddings.intercept = undefined;
  expect(await embed("notes.body")).toMatchObject({ embedded: 3, unchanged: 0 });
});

describe("refuses", () => {
  test("what may not be sent, and sends nothing", async () => {
    const { embeddings, embed } = await setUp(`${NOTES} CREATE TABLE loose (body text);`);
    const cases: [string, Record<string, string>, string][] = [
      ["notes.password_hash", {}, "hidden"],
      ["notes.body", { ASSAY_PRIVATE: "true" }, "private mode"],
      ["loose.body", {}, "no visible key"],
      ["body", {}, "TABLE.COLUMN"],
      ["notes.body", { ASSAY_EMBEDDING_MODEL: "" }, "ASSAY_EMBEDDING_MODEL is not set"],
    ];
    for (const [column, env, message] of cases)
      expect((await embed(column, [], env)).error.message).toContain(message);
    expect(embeddings.requests).toEqual([]);
  });

  test.each([
    ["(1, 'a'), (2, 'b'), (3, 'c'), (3, 'd')", "the same in several rows"],
    ["(1, 'a'), (NULL, 'b')", "NULL in some rows"],
  ])("a key that does not identify %s", async (rows, message) => {
    const { embed } = await setUp(`CREATE TABLE t (id, body); INSERT INTO t VALUES ${rows};`, {
      "semantic-catalog/tables/t.yaml":
        "name: t\ncolumns:\n  - {name: id, primary_key: true}\n  - {name: body}\n",
    });
    expect((await embed("t.body", [], { ASSAY_MAX_ROWS: "3" })).error.message).toContain(message);
  });
});
