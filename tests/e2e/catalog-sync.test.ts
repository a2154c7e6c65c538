import { chmodSync, lstatSync, renameSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  engines,
  mariadb,
  readableDatabase,
  sqliteDatabase,
  workplace,
} from "../support/curate.ts";
import type { Workplace } from "../support/curate.ts";

const SHOP = `
  CREATE TABLE users (id integer PRIMARY KEY, tier text, ssn text);
  CREATE TABLE orders (id integer PRIMARY KEY, status text, fax text);
  INSERT INTO users VALUES (1, 'gold', 'x'); INSERT INTO orders VALUES (1, 'new', NULL)`;

async function expectSettled(place: Workplace) {
  const before = place.files();
  const { stdout } = await place.run("sync", "--json");
  expect(JSON.parse(stdout).changes).toEqual([]);
  expect(place.files()).toEqual(before);
}

describe.each(engines)("on $engine", ({ create }) => {
  test("what is new is added, and a second sync changes nothing", async () => {
    const database = await create(SHOP);
    const place = workplace(database.readerUrl);
    await place.succeed("init");
    await expectSettled(place);
    await database.query(`
      ALTER TABLE orders ADD user_id integer REFERENCES users (id);
      ALTER TABLE users ADD api_token text;
      CREATE UNIQUE INDEX one_tier ON users (tier);
      INSERT INTO orders (id, status) VALUES (2, 'paid');
      CREATE TABLE refunds (order_id integer, reason text);
      INSERT INTO refunds VALUES (1, 'late')`);

    const output = await place.succeed("sync");

    expect(output).toContain("added column orders.user_id");
    expect(output).toContain("added table refunds");
    expect(output).toContain("added the inferred join refunds.order_id = orders.id");
    expect(output).toContain("  users.api_token\n");
    expect(place.read("tables/orders.yaml")).toContain("values: [new, paid]");
    expect(place.read("tables/refunds.yaml")).toContain("values: [late]");
    expect(place.read("tables/users.yaml")).toMatch(/api_token\n.*\n {4}hidden: true[^]*one_tier/);
    expect(place.read("relationships/joins.yaml")).toContain("orders.user_id = users.id");
    expect(await place.findings()).toEqual([]);
    await expectSettled(place);
  });

  test.each([
    ["LF", (text: string) => text],
    ["CRLF and a BOM", (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
  ])("every byte that a person wrote is kept, with %s", async (_, saved) => {
    const file = (type: string, added: string) =>
      saved(`---
# Ask finance.
owner:   {team: 财务}
columns:
- name: status   # the state
  type:  '${type}'

- name: coupon
  description: >
    Dropped, but its prose
    is worth keeping.

- {name: id, type: int}
${added}
# The end.
name: orders
row_count_estimate: 450000`);
    const database = await create(SHOP);
    const place = workplace(database.readerUrl, { "tables/mine.yml": file("date", "") });

    const output = await place.succeed("sync");

    const text = place.read("tables/mine.yml").replaceAll("TEXT", "text");
    expect(text).toBe(
      file("text", "\n- name: fax\n  type: text\n  nullable: true\n").replace("'text'", "text"),
    );
    expect(output).toContain("mine.yml:8: column orders.coupon is not in the database");
    await expectSettled(place);
  });

  test("what vanished is reported at its line, and stays", async () => {
    const database = await create(SHOP);
    const place = workplace(database.readerUrl);
    await place.succeed("init");
    const users = place.read("tables/users.yaml");
    await database.query("DROP TABLE users; ALTER TABLE orders RENAME fax TO telex");

    const { status, stdout } = await place.run("sync", "--json");

    const lines = place.read("tables/orders.yaml").split("\n");
    expect(status).toBe(0);
    expect(JSON.parse(stdout).findings).toMatchObject([
      {
        line: lines.indexOf("  - name: fax") + 1,
        message: expect.stringContaining("orders.fax is not"),
      },
      { line: 1, message: expect.stringContaining("table users is not") },
    ]);
    expect(lines).toContain("  - name: telex");
    expect(place.read("tables/users.yaml")).toBe(users);
  });

  test("renaming what is hidden does not reveal it", async () => {
    const database = await create(SHOP);
    const place = workplace(database.readerUrl, {
      "tables/users.yaml": "name: users\nhidden: true\n",
      "tables/orders.yaml":
        "name: orders\ncolumns: [{name: id}, {name: fax}, {name: status, hidden: true}]\n",
    });
    await database.query("ALTER TABLE users RENAME TO folk; ALTER TABLE orders RENAME status TO s");

    await place.succeed("sync");

    expect(place.read("tables/folk.yaml")).toMatch(/^hidden: true$/m);
    expect(place.read("tables/orders.yaml")).toMatch(/{name: s, type: text, hidden: true}/i);
    expect(Object.values(place.files()).join()).not.toContain("sampled");
  });

  test.each([
    [
      "{values: [old], owner: Ann, note: Ask me}",
      "{values: [new], owner: Ann, note: Ask me, distinct: 1, complete: true}",
    ],
    [
      "\n    values: [old] # Why.\n    owner: Ann",
      "\n    values: [new] # Why.\n    owner: Ann\n    distinct: 1\n    complete: true",
    ],
    [
      "{min: a, max: b, note: 30 of 60, owner: [Ann]}",
      "{values: [new], distinct: 1, complete: true, owner: [Ann]}",
    ],
    [
      "{values: [{value: old, description: Mine.}]}",
      "{values: [{value: old, description: Mine.}]}",
    ],
  ])("what a person put in a sample stays: %s", async (before, after) => {
    const file = (sample: string) => `name: t\ncolumns:\n- name: s\n  sampled: ${sample}\n`;
    const database = await create("CREATE TABLE t (s text); INSERT INTO t VALUES ('new')");
    const place = workplace(database.readerUrl, { "tables/t.yaml": file(before) });

    await place.succeed("sync");

    expect(place.read("tables/t.yaml")).toBe(file(after));
  });

  test("a deleted sample or guess stays deleted, and a table is sampled once it fills", async () => {
    const database = await create(`${SHOP}; CREATE TABLE visits (user_id integer, page text)`);
    const place = workplace(database.readerUrl);
    await place.succeed("init");
    expect(place.read("relationships/joins.yaml")).toContain("inferred: true");
    place.rewrite("relationships/joins.yaml", () => "relationships: []\n");
    place.rewrite("tables/users.yaml", (text) => text.replace(/ +sampled: .*\n/, ""));
    await database.query("INSERT INTO visits VALUES (1, 'home'); ANALYZE");

    await place.succeed("sync");

    expect(place.read("relationships/joins.yaml")).toBe("relationships: []\n");
    expect(place.read("tables/users.yaml")).not.toContain("gold");
    expect(place.read("tables/visits.yaml")).toContain("values: [home]");
  });
});

test("types, enums, comments, views and functions follow PostgreSQL", async () => {
  const database = await readableDatabase(`
    CREATE TYPE mood AS ENUM ('sad'); CREATE TABLE t (id int, mood mood, size int DEFAULT 1);
    CREATE VIEW v AS SELECT mood FROM t; CREATE FUNCTION one() RETURNS int IMMUTABLE RETURN 1`);
  const place = workplace(database.readerUrl);
  await place.succeed("init");
  place.rewrite("tables/t.yaml", (text) => text.replace("generated", "description: Mine.\n$&"));
  await database.query(`
    ALTER TYPE mood ADD VALUE 'glad'; CREATE TYPE side AS ENUM ('left');
    ALTER TABLE t ALTER id TYPE bigint, ALTER id SET NOT NULL, ALTER size SET DEFAULT 2;
    COMMENT ON TABLE t IS 'Theirs.'; COMMENT ON COLUMN t.id IS 'The key.';
    CREATE OR REPLACE VIEW v AS SELECT mood FROM t WHERE size > 7;
    CREATE FUNCTION two() RETURNS int IMMUTABLE RETURN 2`);

  await place.succeed("sync");

  const table = place.read("tables/t.yaml");
  expect(table).toContain("type: bigint\n    nullable: false\n    description: The key.\n");
  expect(table).toContain("enum_values: [sad, glad]");
  expect(table).toContain('default: "2"');
  expect(table).toContain("description: Mine.");
  expect(place.read("views/v.yaml")).toContain("size > 7");
  expect(place.read("enums/enums.yaml")).toBe(
    "enum_types:\n  mood:\n    values: [sad, glad]\n  side:\n    values: [left]\n",
  );
  expect(place.read("functions/functions-overview.yaml")).toMatch(/name: one[^]*name: two/);
  expect(await place.findings()).toEqual([]);
  await expectSettled(place);
});

test("a file is replaced whole, keeping its mode and any link to it", async () => {
  const { readerUrl } = await sqliteDatabase("CREATE TABLE t (a int)");
  const place = workplace(readerUrl, { "tables/t.yaml": "name: t\n", ".real/keep": "" });
  const [link, real] = [join(place.folder, "tables/t.yaml"), join(place.folder, ".real/t.yaml")];
  renameSync(link, real);
  symlinkSync("../.real/t.yaml", link);
  chmodSync(real, 0o640);
  const { ino } = statSync(real);

  await place.succeed("sync");

  expect(lstatSync(link).isSymbolicLink()).toBe(true);
  expect(statSync(real).mode & 0o777).toBe(0o640);
  expect(statSync(real).ino).not.toBe(ino);
  expect(Object.keys(place.files()).sort()).toEqual([".real/keep", ".real/t.yaml"]);
  expect(place.read("tables/t.yaml")).toContain("name: a");
});

test("a broken file stops the sync before anything is written", async () => {
  const { readerUrl } = await sqliteDatabase(SHOP);
  const files = { "tables/users.yaml": "name: users\ncolumns:\n\t- name: id\n" };
  const place = workplace(readerUrl, files);

  const { status, stderr } = await place.run("sync");

  expect(status).toBe(1);
  expect(stderr).toMatch(/users\.yaml:3.*tab/);
  expect(place.files()).toEqual(files);
});

test.each([
  [engines[0], `CREATE SCHEMA " s"; CREATE TABLE " s".t (id int); CREATE TYPE "<<" AS ENUM ('a')`],
  [
    engines[1],
    `CREATE TABLE """q""" (id int PRIMARY KEY); CREATE TABLE r (q int REFERENCES """q""")`,
  ],
  [engines[1], "CREATE TABLE assay (id int)"],
  [mariadb, "CREATE TABLE Item (a int); CREATE TABLE item (b int)"],
])("sync finds again what init wrote: %#", async ({ create }, sql) => {
  const place = workplace((await create(sql)).readerUrl);
  await place.succeed("init");

  await expectSettled(place);
  expect(await place.findings()).toEqual([]);
});

test("a table's file with the name of the settings is not passed over", async () => {
  const place = workplace((await sqliteDatabase(SHOP)).readerUrl, { "tables/assay.yaml": "" });

  expect((await place.run("sync")).stderr).toContain("tables/assay.yaml: this name is kept");
});

test("a count of rows is not replaced by an estimate that lags behind it", async () => {
  const database =
    await readableDatabase(`CREATE TABLE t (id integer) WITH (autovacuum_enabled = off);
    INSERT INTO t VALUES (0); ANALYZE t; INSERT INTO t SELECT generate_series(1, 9)`);
  const file = "name: t\nrow_count_estimate: 10\ngenerated: true\ncolumns: [{name: id}]\n";
  const place = workplace(database.readerUrl, { "tables/t.yaml": file });

  await expectSettled(place);
});
