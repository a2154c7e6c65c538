/** What PostgreSQL has gained since 15. `scripts/test-newest-postgres` runs this. */
import { beforeEach, expect, test } from "vitest";
import { runAssay } from "../support/assay.ts";
import { readableDatabase, workplace } from "../support/curate.ts";
import { testDatabase } from "../support/fixtures.ts";

let version: number | undefined;

beforeEach(async ({ skip }) => {
  version ??= Number((await (await testDatabase()).query("SHOW server_version_num"))[0][0]);
  skip(version < 180_000, "it needs PostgreSQL 18");
});

async function catalogued(sql: string) {
  const place = workplace((await readableDatabase(sql)).readerUrl);
  await place.succeed("init");
  const run = async (statement: string) => {
    const { stdout } = await runAssay(["sql", "--json", statement], { env: place.env });
    const { rows, error } = JSON.parse(stdout);
    return rows ?? `${error.code}: ${error.message}`;
  };
  return { place, run };
}

test("a virtual column that is made from a secret is neither sampled nor readable", async () => {
  const { place, run } = await catalogued(`
    CREATE TABLE doors (id int, password text,
      tier text GENERATED ALWAYS AS (lower(password)) VIRTUAL,
      twice int GENERATED ALWAYS AS (id * 2) VIRTUAL);
    INSERT INTO doors (id, password) SELECT i, 'Sesame' FROM generate_series(1, 4) i;
    CREATE VIEW tiers AS SELECT tier FROM doors`);

  expect(JSON.stringify(place.files())).not.toMatch(/sesame/i);
  for (const statement of ["SELECT tier FROM doors", "SELECT * FROM tiers"])
    expect(await run(statement)).toMatch(/^refused: /);
  expect(await run("SELECT max(twice) FROM doors")).toEqual([["8"]]);
});

test("a NOT NULL that old rows were never checked against promises nothing", async () => {
  const { place } = await catalogued(`
    CREATE TABLE checked (a int CONSTRAINT a_is_set NOT NULL);
    CREATE TABLE unchecked (a int);
    INSERT INTO unchecked VALUES (NULL);
    ALTER TABLE unchecked ADD CONSTRAINT a_is_set NOT NULL a NOT VALID`);

  expect(place.read("tables/checked.yaml")).toContain("nullable: false");
  expect(place.read("tables/unchecked.yaml")).not.toContain("nullable: false");
  expect(await place.findings()).toEqual([]);
});

test("a foreign key over a period is not offered as a join on equal values", async () => {
  const { place } = await catalogued(`
    CREATE EXTENSION btree_gist;
    CREATE TABLE prices (sku int, valid daterange, PRIMARY KEY (sku, valid WITHOUT OVERLAPS));
    CREATE TABLE shops (id int PRIMARY KEY);
    CREATE TABLE offers (sku int, runs daterange, place int REFERENCES shops NOT ENFORCED,
      FOREIGN KEY (sku, PERIOD runs) REFERENCES prices (sku, PERIOD valid))`);

  expect(place.read("relationships/joins.yaml")).toContain("shops");
  expect(place.read("relationships/joins.yaml")).not.toContain("runs");
});

test("new functions run if they only compute, and not if they tell of the server", async () => {
  const { run } = await catalogued("CREATE TABLE t AS SELECT 2 AS n, '{\"a\": 1}'::jsonb AS doc");

  expect(
    await run(`SELECT any_value(n), array_sort(ARRAY[2, 1]), uuid_extract_version(uuidv7()),
      random(3, 3), min(json_value(doc, '$.a')), casefold('A') FROM t`),
  ).toEqual([["2", "{1,2}", "7", "3", "1", "a"]]);
  for (const call of [
    "pg_restore_relation_stats('relname', 't')",
    "pg_input_is_valid('1', 'int')",
    "pg_get_acl('pg_class'::regclass, 1, 0)",
    "(SELECT count(*) FROM pg_get_loaded_modules())",
  ])
    expect(await run(`SELECT ${call}`)).toMatch(/^refused: /);
});
