import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { runAssay } from "../support/assay.ts";
import { engines, readableDatabase, sqliteDatabase, workplace } from "../support/curate.ts";
import { testDatabase } from "../support/fixtures.ts";
import { hasShared, sharedPath } from "../support/paths.ts";

const SHOP = `
  CREATE TABLE users (id integer PRIMARY KEY, tier text, password text);
  CREATE TABLE orders (id integer, user_id integer REFERENCES users (id), status text, total int);
  INSERT INTO users VALUES (1, 'gold', 'x');
  INSERT INTO orders VALUES (1, 1, 'new', 5), (2, 1, 'lost', 5)`;

const USERS = "name: users\ncolumns: [{name: id}, {name: tier}, {name: password}]\n";
const ORDERS = `name: orders
columns: [{name: id}, {name: status}, {name: total},
          {name: user_id, foreign_key: {table: users, column: id}}]
`;

const matching = (...patterns: RegExp[]) => patterns.map((line) => expect.stringMatching(line));

describe.each(engines)("on $engine", ({ create }) => {
  test("each kind of drift is found at its line, and nothing is written", async () => {
    const { readerUrl } = await create(`${SHOP}; CREATE TABLE extra (id int)`);
    const files = {
      "tables/gone.yaml": "# Old.\nname: gone\n",
      "tables/orders.yaml": `name: orders
columns:
  - name: id
    type: uuid
  - name: user_id
    type: int4
    nullable: false
  - name: status
    enum_values: [new, unused]
  - name: coupon
`,
      "tables/users.yaml": USERS.replace(
        "name: tier",
        "$&, sampled: {values: [gold, tin], complete: true}",
      ),
      "relationships/joins.yaml": `relationships:
  - {from_table: orders, from_column: buyer, to_table: users, to_column: id}
  - {from_table: orders, from_column: id, to_table: users, to_column: id}
  - {from_table: orders, from_column: total, to_table: users, to_column: id, declared: true}
`,
      "enums/enums.yaml": "tiers:\n  table: users\n  column: tier\n  values: [silver]\n",
    };
    const place = workplace(readerUrl, files);

    expect(await place.findings()).toEqual(
      matching(
        /^enums\/enums.yaml:4: users.tier has values that are not listed: 'gold'$/,
        /^relationships\/joins.yaml:1: the foreign key orders.user_id = users.id .* not listed/,
        /^relationships\/joins.yaml:2: the joined column orders.buyer is not in the database/,
        /^relationships\/joins.yaml:4: the foreign key orders.total = users.id is no longer/,
        /^tables\/extra.yaml:1: table extra is in the database but has no file/,
        /^tables\/gone.yaml:2: table gone is not in the database/,
        /^tables\/orders.yaml:2: column orders.total is in the database but not listed/,
        /^tables\/orders.yaml:4: orders.id is integer in the database, not uuid/i,
        /^tables\/orders.yaml:7: orders.user_id is nullable/,
        /^tables\/orders.yaml:9: orders.status has values that are not listed: 'lost'$/,
        /^tables\/orders.yaml:10: column orders.coupon is not in the database/,
        /^tables\/users.yaml:2: users.tier does not have these listed values: 'tin'$/,
      ),
    );
    const { status, stdout } = await place.run("check");
    expect(status).toBe(1);
    expect(stdout).toContain(`${place.folder}/tables/gone.yaml:2: table gone`);
    expect(place.files()).toEqual(files);
  });

  test("queries are guarded and planned, but not run", async () => {
    const { readerUrl } = await create(SHOP);
    const query = (sql: string, more = "") => `question: ${sql.length}?\nsql: |\n  ${sql}\n${more}`;
    const place = workplace(readerUrl, {
      "tables/users.yaml": USERS,
      "tables/orders.yaml": `${ORDERS}common_queries:
  - sql_pattern: SELECT * FROM orders WHERE id = '<order_id>';
  - sql_pattern: SELECT totl FROM orders
measures:
  - sql: sum(total)
`,
      "glossary.md": "## Big\n\n```sql\nWHERE total > 1\n```\n```sql\nSELECT x FROM users;\n```\n",
      "queries/chart.yaml": query(
        "SELECT status, total FROM orders",
        "chart: {chartType: bar, title: T, x: status, y: [sum]}",
      ),
      "queries/endless.yaml": query(
        "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n; -- ;",
      ),
      "queries/star.yaml": query("SELECT * FROM users"),
      "queries/two.yaml": query("SELECT 1; SELECT 2"),
      "queries/write.yaml": query("DELETE FROM orders WHERE id = 1"),
    });

    expect(await place.findings()).toEqual(
      matching(
        /^glossary.md:7: the query fails: .*\bx\b/,
        /^queries\/chart.yaml:2: the chart uses sum/,
        /^queries\/star.yaml:2: (the query is refused|this names something hidden)/,
        /^queries\/two.yaml:2: .*one statement/,
        /^queries\/write.yaml:2: the query (fails|is refused)/,
        /^tables\/orders.yaml:6: the query fails: .*totl/,
      ),
    );
  });
});

test("a changed enum type or a dropped function, index or type is found", async () => {
  const database = await readableDatabase(`
    CREATE TYPE mood AS ENUM ('sad'); CREATE TYPE side AS ENUM ('left');
    CREATE TABLE t (mood mood UNIQUE); CREATE FUNCTION one() RETURNS int RETURN 1`);
  const place = workplace(database.readerUrl);
  await place.succeed("init");
  await database.query(`ALTER TYPE mood RENAME VALUE 'sad' TO 'low'; DROP TYPE side;
    DROP FUNCTION one; ALTER TABLE t DROP CONSTRAINT t_mood_key`);

  expect(await place.findings()).toEqual(
    matching(
      /^enums\/enums.yaml:3: mood does not have these listed values: 'sad'/,
      /^enums\/enums.yaml:3: mood has values that are not listed: 'low'/,
      /^enums\/enums.yaml:4: type side is not/,
      /^functions\/functions-overview.yaml:5: function one is not/,
      /^tables\/t.yaml:\d+: t.mood does not have/,
      /^tables\/t.yaml:\d+: t.mood has values/,
      /^tables\/t.yaml:\d+: index t_mood_key is not/,
    ),
  );
});

describe.skipIf(!hasShared("data"))("init, then check, is clean", () => {
  const defog = ["academic", "broker", "ewallet", "geography", "restaurants", "scholar", "yelp"];

  async function expectClean(url: string) {
    const place = workplace(url);
    await place.succeed("init");
    expect(await place.findings()).toEqual([]);
  }

  test.each([
    "adventureworks/schema.sql",
    "bird/schema.sql",
    "chinook/chinook.postgres.sql.gz",
    "job/schema.sql",
    "pagila/pagila.sql.gz",
    "tpch/schema.sql",
    ...defog.map((name) => `defog/postgres/${name}.sql`),
  ])("on %s", async (file) => {
    await expectClean((await testDatabase({ files: [sharedPath(`data/${file}`)] })).url);
  });

  test.each(["chinook/chinook.sqlite.sql.gz", ...defog.map((name) => `defog/sqlite/${name}.sql`)])(
    "on %s",
    async (file) => {
      const bytes = readFileSync(sharedPath(`data/${file}`));
      const database = await sqliteDatabase(file.endsWith(".gz") ? gunzipSync(bytes) : bytes);
      await expectClean(database.readerUrl);
    },
  );
});

test("with no database and no folder, the demo's own catalog is checked", async () => {
  expect(await runAssay(["catalog", "check"])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^Checked the demo's catalog .* 0 findings/m),
  });
});

test("the store is refused as the database", async () => {
  const { readerUrl } = await sqliteDatabase(SHOP);
  const env = { DATABASE_URL: readerUrl, ASSAY_STORE: readerUrl };

  expect(await runAssay(["catalog", "init"], { env })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("own store"),
  });
});

test("values that are listed for no column are found", async () => {
  const database = await sqliteDatabase("CREATE TABLE orders (status text)");
  const place = workplace(database.readerUrl, {
    "tables/orders.yaml": "name: orders\ncolumns: [{name: status}]\n",
    "enums/values.yaml": `
good: {table: orders, column: status, values: [new]}
renamed: {table: orders, column: state, values: [new]}
dropped: {table: carts, column: status, values: [new]}`,
  });

  expect(await place.findings()).toEqual([
    expect.stringMatching(/^enums\/values.yaml:3: these values are listed for a table or column/),
    expect.stringMatching(/^enums\/values.yaml:4: /),
  ]);
});
