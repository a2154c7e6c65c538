import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { runAssay } from "../support/assay.ts";
import { engines, readableDatabase, sqliteDatabase, workplace } from "../support/curate.ts";
import { testFolder } from "../support/fixtures.ts";

const numbers = (count: number) =>
  `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${count})`;

async function init(url: string) {
  const place = workplace(url);
  const output = await place.succeed("init");
  return { ...place, output, all: Object.values(place.files()).join("\n") };
}

describe.each(engines)("on $engine", ({ create }) => {
  test("values are listed, and said to be cut or incomplete where they are", async () => {
    const { readerUrl } = await create(`
      CREATE TABLE shops (city text, size text, code text, rating integer, opened date);
      ${numbers(600)} INSERT INTO shops
      SELECT 'City ' || (i % 60), CASE WHEN i % 2 = 0 THEN 'no' ELSE '007' END, 'c' || i, i % 3,
             date('2020-01-1' || (i % 10)) FROM n;
      CREATE TABLE events (kind text);
      ${numbers(40_000)} INSERT INTO events SELECT 'click' FROM n;
      ANALYZE`);

    const place = await init(readerUrl);

    const shops = place.read("tables/shops.yaml");
    expect(shops).toMatch(
      /\[(City \d+(, )?){30}\], distinct: 60, complete: false, note: 30 of 60}/,
    );
    expect(shops).toContain('{values: ["007", "no"], distinct: 2, complete: true}');
    expect(shops).toContain("{values: [0, 1, 2], distinct: 3, complete: true}");
    expect(shops).toContain('{min: "2020-01-10", max: "2020-01-19"}');
    expect(shops).toContain("row_count_estimate: 600\n");
    expect(shops).not.toContain("c17");
    const events = place.read("tables/events.yaml");
    expect(events).toContain("{values: [click], distinct: 1, complete: false}");
    expect(events).toContain("row_count_estimate: 40000\n");
  });

  test("nothing personal or secret is sampled, and secrets are hidden", async () => {
    const { readerUrl } = await create(`
      CREATE TABLE singers (name text, email text, phone text, home_address text, birth_date date,
        notes text, reach text, plan text, password_hash text DEFAULT 'Leak8', "apiKey" text UNIQUE);
      INSERT INTO singers VALUES
        ('Leak1', 'Leak2', 'Leak3', 'Leak4', '1961-02-03', 'Leak5', 'Leak@example.com', 'gold',
         'Leak6', 'Leak7');
      CREATE TABLE settings (name text, value text);
      INSERT INTO settings VALUES ('smtp', 'Leak9');
      CREATE VIEW logins AS SELECT password_hash AS word FROM singers WHERE "apiKey" <> 'Leak0'`);

    const place = await init(readerUrl);

    expect(place.all).not.toMatch(/Leak|1961/);
    expect(place.all).toContain("values: [gold]");
    expect(place.all).toMatch(/name: password_hash\n {4}type: text\n {4}hidden: true\n/i);
    expect(place.output).toContain("  singers.password_hash\n  singers.apiKey\n");
    const refused = await runAssay(["sql", "SELECT password_hash FROM singers"], place);
    expect(refused.status).toBe(1);
    expect(await place.findings()).toEqual([]);
  });

  test("awkward names and composite keys survive", async () => {
    const { readerUrl } = await create(`
      CREATE TABLE "a: #b/../c" ("no" int, "x""y, [z]" int, " line\nbreak " text, "表" int,
        PRIMARY KEY ("no", "x""y, [z]"));
      CREATE TABLE "order" (p int, q int, FOREIGN KEY (q, p) REFERENCES "a: #b/../c")`);

    const place = await init(readerUrl);

    expect(place.read("tables/order.yaml")).toContain(`sql_name: '"order"'`);
    expect(place.read("relationships/joins.yaml")).toContain(
      `    from_columns: [q, p]
    to_table: "a: #b/../c"
    to_columns: ["no", 'x"y, [z]']
    type: many-to-one`,
    );
    expect(await place.findings()).toEqual([]);
    const read = await runAssay(["sql", 'SELECT * FROM "a: #b/../c"'], place);
    expect(read).toMatchObject({ status: 0, stderr: "" });
  });

  test("a table wider than one sampling query is sampled to its last column", async () => {
    const columns = Array.from({ length: 700 }, (_, i) => `'v${i}' AS c${i}`);
    const { readerUrl } = await create(`CREATE TABLE wide AS SELECT ${columns.join(", ")}`);

    const { all } = await init(readerUrl);

    expect(all.match(/values: \[v\d+\]/g)).toHaveLength(700);
  });
});

describe("on PostgreSQL", () => {
  test("every kind of relation gets one file, with no clash in any case", async () => {
    const { readerUrl } = await readableDatabase(`
      CREATE SCHEMA eu; CREATE SCHEMA us;
      CREATE TYPE mood AS ENUM ('sad', 'yes');
      CREATE TABLE eu.orders (id int PRIMARY KEY, mood mood);
      CREATE TABLE us.orders (id int PRIMARY KEY REFERENCES eu.orders);
      CREATE TABLE "Order Lines" ("unitPrice" int, unitprice int);
      CREATE TABLE "order lines" ();
      COMMENT ON TABLE "Order Lines" IS E'Two: lines\\n# of "text"';
      CREATE TABLE log (day date, order_id int REFERENCES eu.orders) PARTITION BY RANGE (day);
      SELECT format('CREATE TABLE log_%s PARTITION OF log FOR VALUES FROM (%L) TO (%L)',
                    i, date '2025-01-01' + i, date '2025-01-02' + i)
      FROM generate_series(0, 364) i \\gexec
      INSERT INTO log VALUES ('2025-02-03'), ('2025-11-12');
      CREATE MATERIALIZED VIEW totals AS SELECT 'x' AS label WITH NO DATA;
      CREATE FUNCTION twice(n int) RETURNS int IMMUTABLE RETURN 2 * n`);

    const place = await init(readerUrl);

    expect(Object.keys(place.files()).sort()).toEqual([
      "enums/enums.yaml",
      "functions/functions-overview.yaml",
      "relationships/joins.yaml",
      "schema-overview.md",
      "tables/Order_Lines.yaml",
      "tables/eu.orders.yaml",
      "tables/log.yaml",
      "tables/order_lines-2.yaml",
      "tables/us.orders.yaml",
      "views/totals.yaml",
    ]);
    expect(place.read("tables/Order_Lines.yaml")).toMatch(
      /description: \|-\n {2}Two: lines\n {2}# of "text"\n[^]*sql_name: '"unitPrice"'[^]*name: unitprice\n/,
    );
    expect(place.read("tables/log.yaml")).toContain("partition_key: RANGE (day)\npartitions: 365");
    expect(place.read("tables/log.yaml")).toContain('{min: "2025-02-03", max: "2025-11-12"}');
    expect(place.read("tables/eu.orders.yaml")).toContain('enum_values: [sad, "yes"]');
    expect(place.all.match(/enum_values/g)).toHaveLength(1);
    expect(place.all.match(/join_sql: .*|type: .*-to-.*/g)).toEqual([
      "type: many-to-one",
      "join_sql: log.order_id = eu.orders.id",
      "type: one-to-one",
      "join_sql: us.orders.id = eu.orders.id",
    ]);
    expect(place.all).toContain("name: twice\n        input: n integer\n        output: integer");
    expect(place.output).not.toContain("warning");
    expect(await place.findings()).toEqual([]);
  });

  test("only what the role can read is listed", async () => {
    const { readerUrl } = await readableDatabase(
      `CREATE EXTENSION pg_buffercache;
       CREATE SCHEMA assay; CREATE TABLE assay.chats (id int);
       CREATE SCHEMA closed; CREATE TABLE closed.shut (id int);
       CREATE TABLE denied (id int PRIMARY KEY);
       CREATE TABLE partly (shown text, withheld int UNIQUE, link int REFERENCES denied);
       CREATE TABLE tenants (tier text);
       INSERT INTO partly VALUES ('a'); INSERT INTO tenants VALUES ('mine'), ('theirs');
       ALTER TABLE tenants ENABLE ROW LEVEL SECURITY;
       CREATE POLICY own ON tenants USING (tier = 'mine')`,
      `REVOKE USAGE ON SCHEMA closed FROM READER; REVOKE SELECT ON denied, partly FROM READER;
       GRANT SELECT (shown, link) ON partly TO READER`,
    );

    const { all } = await init(readerUrl);

    expect(all).not.toMatch(/buffercache|chats|shut|denied|withheld/);
    expect(all).toContain("{values: [a], distinct: 1, complete: true}");
    expect(all).toContain("{values: [mine], distinct: 1, complete: false}");
  });

  test("a locked or failing table loses only its own samples, and no view is run", async () => {
    const database = await readableDatabase(`
      CREATE TABLE busy (kind text DEFAULT 'b'); CREATE TABLE fails (kind text);
      CREATE TABLE fine (kind text, email text);
      INSERT INTO busy VALUES ('b'); INSERT INTO fails VALUES ('f');
      INSERT INTO fine VALUES ('ok', 'Leak');
      ALTER TABLE fails ENABLE ROW LEVEL SECURITY;
      CREATE POLICY broken ON fails USING (kind::int > 0);
      CREATE VIEW on_busy AS SELECT * FROM busy;
      CREATE VIEW slow AS SELECT pg_sleep(60)::text AS kind;
      CREATE MATERIALIZED VIEW disguised AS SELECT email AS kind FROM fine`);
    const migration = spawn("psql", ["--no-psqlrc", "--quiet", database.url]);
    onTestFinished(() => void migration.kill());
    migration.stdin.write("BEGIN; LOCK busy; SELECT 1;\n");
    await once(migration.stdout, "data");

    const place = await init(database.readerUrl);

    expect(place.output.match(/^warning: \w+/gm)).toEqual(["warning: busy", "warning: fails"]);
    expect(place.all.match(/values: \[.*\]/g)).toEqual(["values: [ok]"]);
    expect(place.read("views/on_busy.yaml")).toContain("name: kind");
  });

  test("a large table's dates are exact where an index has them", async () => {
    const { readerUrl } = await readableDatabase(`
      CREATE TABLE big AS SELECT date '2000-01-01' + i / 100 AS indexed,
        date '2000-01-01' + i / 100 AS plain FROM generate_series(0, 199999) i;
      CREATE INDEX ON big (indexed); ANALYZE`);

    const { all } = await init(readerUrl);

    expect(all).toContain('{min: "2000-01-01", max: "2005-06-22"}');
    expect(all).toMatch(/{min: "2000-[\d-]+", max: "2005-[\d-]+", complete: false}/);
  });
});

test("a broken SQLite view, an unnamed column and a full-text table do no harm", async () => {
  const { readerUrl } = await sqliteDatabase(`
    CREATE TABLE gone (a); CREATE VIEW broken AS SELECT a FROM gone; DROP TABLE gone;
    CREATE TABLE imported ("", a); CREATE VIRTUAL TABLE pages USING fts5 (title)`);

  const place = await init(readerUrl);

  expect(Object.keys(place.files()).sort()).toEqual([
    "schema-overview.md",
    "tables/imported.yaml",
    "tables/pages.yaml",
  ]);
  expect(await place.findings()).toEqual([]);
});

test("init writes semantic-catalog by default, and never overwrites", async () => {
  const { readerUrl } = await sqliteDatabase("CREATE TABLE users (id int, password text)");
  const options = { env: { DATABASE_URL: readerUrl }, cwd: testFolder() };
  const file = join(options.cwd, "semantic-catalog/tables/users.yaml");

  const first = await runAssay(["catalog", "init", "--json"], options);
  const written = readFileSync(file, "utf8");
  const second = await runAssay(["catalog", "init"], options);

  expect(JSON.parse(first.stdout)).toMatchObject({ tables: 1, hidden: ["users.password"] });
  expect(second.status).toBe(1);
  expect(second.stderr).toMatch(/already exists[^]*catalog sync/);
  expect(readFileSync(file, "utf8")).toBe(written);
});

test("a role that can read nothing is told so, and nothing is written", async () => {
  const { readerUrl } = await readableDatabase(
    "CREATE TABLE t (id int)",
    "REVOKE SELECT ON t FROM READER",
  );
  const place = workplace(readerUrl);

  const { status, stderr } = await place.run("init");

  expect(status).toBe(1);
  expect(stderr).toMatch(/no table that this role can read[^]*SELECT/);
  expect(place.files()).toEqual({});
});
