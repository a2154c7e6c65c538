/** MySQL from the outside: catalogs, doctor, and a turn. */
import { expect, test } from "vitest";
import { runAssay } from "../support/assay.ts";
import { openChat, say } from "../support/chat.ts";
import { workplace } from "../support/curate.ts";
import { testModel, testServer } from "../support/fixtures.ts";
import { sqlCall } from "../support/model/script.ts";
import { testMysqlDatabase } from "../support/mysql.ts";

const SHOP = String.raw`
  CREATE TABLE Customers (
    id int PRIMARY KEY, name varchar(40) CHARSET latin1, tier enum('free', 'pro') COMMENT 'What they pay',
    password_hash text, prefix char(3) AS (left(password_hash, 3)), ${"`key`"} int
  ) COMMENT 'Who buys, as in ''C:\\''';
  CREATE TABLE orders (
    id int unsigned PRIMARY KEY, customer_id int, status varchar(9), placed timestamp NULL,
    FOREIGN KEY (customer_id) REFERENCES Customers (id)
  );
  CREATE VIEW open_orders AS SELECT id, status FROM orders WHERE status = 'open';
  CREATE VIEW logins AS SELECT name, password_hash AS proof FROM Customers;
  INSERT INTO Customers (id, name, tier, password_hash) VALUES
    (1, 'Zoë', 'pro', 'LEAKED'), (2, 'AC\\DC', 'pro', 'LEAKED');
  INSERT INTO orders VALUES (1, 1, 'open', '2024-01-05'), (2, 1, 'open', '2024-02-01'),
    (3, 1, 'Open', '2024-03-09'), (4, 2, 'Open', NULL);`;

async function shop(grant = "SELECT, SHOW VIEW") {
  const database = await testMysqlDatabase({ sql: SHOP });
  const { name } = database;
  await database.query(`CREATE USER ${name}; GRANT ${grant} ON ${name}.* TO ${name}`);
  return { ...database, readerUrl: database.urlFor(name) };
}

test("a catalog is written, checked and kept in step", async () => {
  const database = await shop();
  const place = workplace(database.readerUrl);
  await place.succeed("init");

  const customers = place.read("tables/Customers.yaml");
  expect(customers).toMatch(/Who buys[^]*What they pay[^]*password_hash[^]*hidden: true/);
  expect(place.read("tables/orders.yaml")).toMatch(
    /int unsigned[^]*table: Customers[^]*\[Open, open\][^]*2024-01-05.*2024-03-09/,
  );
  expect(JSON.stringify(place.files())).not.toMatch(new RegExp(`LEA|${database.name}.\\.`));
  expect(await place.findings()).toEqual([]);

  await database.query("ALTER TABLE orders ADD total decimal(8, 2), DROP placed");
  expect((await place.findings()).join("\n")).toMatch(/placed/);
  await place.run("sync");
  expect(place.read("tables/orders.yaml")).toContain("decimal(8,2)");
  expect(place.read("tables/Customers.yaml")).toBe(customers);
});

test("verified queries are checked in MySQL's dialect", async () => {
  const query = (sql: string) => `question: ${JSON.stringify(sql)}\nsql: ${JSON.stringify(sql)}\n`;
  const place = workplace((await shop()).url, {
    "tables/orders.yaml": "name: orders\n",
    "queries/good.yaml": query("SELECT id, id, 'it\\'s' FROM `orders` LIMIT 1, 2; # it's fine"),
    "queries/bad.yaml": query("SELECT totl FROM orders"),
  });

  expect((await place.findings()).filter((line) => line.startsWith("queries/"))).toEqual([
    expect.stringMatching(/bad\.yaml.*totl/),
  ]);
});

test("doctor gives an account that can write the GRANT to use instead", async () => {
  const { url, readerUrl, name } = await shop();
  const doctor = async (DATABASE_URL: string) =>
    (await runAssay(["doctor"], { env: { DATABASE_URL } })).stdout;

  expect(await doctor(url)).toContain(`GRANT SELECT, SHOW VIEW ON \`${name}\`.* TO`);
  expect(await doctor(readerUrl)).toMatch(/ok +role +it can only read/);
});

test("a view that cannot be followed is refused while anything is hidden", async () => {
  const database = await shop("SELECT");
  const server = await testServer({ env: { DATABASE_URL: database.readerUrl } });
  const { body } = await server.post("/api/sql", { sql: "SELECT * FROM open_orders" });

  expect(body.error).toMatchObject({ code: "refused", hint: expect.stringContaining("SHOW VIEW") });
});

test("a column that looks secret is hidden from the moment it is added", async () => {
  const database = await shop();
  const server = await testServer({ env: { DATABASE_URL: database.url } });
  const run = async (sql: string) => (await server.post("/api/sql", { sql })).body;

  for (const sql of ["SELECT * FROM orders", "SELECT api_key FROM orders"]) {
    expect((await run("SELECT * FROM orders")).rows).toHaveLength(4);
    await database.query("ALTER TABLE orders ADD api_key char(6) DEFAULT 'LEAKED'");
    expect((await run(sql)).error.code).toBe("refused");
    await database.query("ALTER TABLE orders DROP api_key");
  }
});

test.each([
  [
    "a view under a view",
    "SELECT * FROM outer_view",
    "CREATE OR REPLACE VIEW open_orders AS SELECT id, password_hash AS status FROM Customers",
  ],
  [
    "a column under a view",
    "SELECT * FROM outer_view",
    `ALTER TABLE orders DROP status, ADD api_key char(6) DEFAULT 'LEAKED';
     ALTER TABLE orders ADD status char(6) AS (api_key)`,
  ],
  [
    "a column beside a hidden one",
    "SELECT name FROM Customers",
    "ALTER TABLE Customers DROP name, ADD name text AS (password_hash)",
  ],
  [
    "a table with a WITH query's name",
    "WITH later AS (SELECT 1) SELECT * FROM later",
    "CREATE TABLE later (id int)",
  ],
  [
    "a function",
    "SELECT upper(name) FROM Customers",
    "CREATE FUNCTION `upper`(a text) RETURNS text DETERMINISTIC RETURN a",
  ],
])("a change to %s is seen at once", async (_, sql, change) => {
  const database = await shop();
  await database.query("CREATE VIEW outer_view AS SELECT status FROM open_orders");
  const server = await testServer({ env: { DATABASE_URL: database.url } });
  const run = async () => (await server.post("/api/sql", { sql })).body.error?.code;

  expect([await run(), await run()]).toEqual([undefined, undefined]);
  await database.query(change);
  expect(await run()).toBe("refused");
});

test("a plain table that becomes a view of hidden data is refused within moments", async () => {
  const database = await shop();
  const server = await testServer({ env: { DATABASE_URL: database.url } });
  const run = async () =>
    (await server.post("/api/sql", { sql: "SELECT status FROM orders" })).body.error?.code;

  expect([await run(), await run()]).toEqual([undefined, undefined]);
  await database.query(
    "DROP TABLE orders; CREATE VIEW orders AS SELECT password_hash AS status FROM Customers",
  );
  await expect.poll(run).toBe("refused");
});

test("a computed BIT is right or has a warning, and a view may roll up", async () => {
  const { url } = await testMysqlDatabase({
    sql: `CREATE TABLE t (flag bit(1), mask bit(8)); INSERT INTO t VALUES (1, 49);
      CREATE VIEW totals AS SELECT flag + 0 AS f, count(*) AS n FROM t GROUP BY f WITH ROLLUP`,
  });
  const server = await testServer({ env: { DATABASE_URL: url } });
  const run = async (sql: string) => (await server.post("/api/sql", { sql })).body;

  expect(
    await run("SELECT * FROM (SELECT coalesce(flag) AS a, coalesce(mask) AS b FROM t) d"),
  ).toMatchObject({ rows: [["1", "49"]], warnings: [] });
  expect(await run("SELECT flag, mask FROM t")).toMatchObject({
    rows: [["1", "49"]],
    warnings: [],
  });
  expect((await run("SELECT max(mask) FROM t GROUP BY flag")).warnings).toMatchObject([
    { message: expect.stringContaining("AS UNSIGNED") },
  ]);
  expect((await run("SELECT n FROM totals")).rows).toEqual([["1"], ["1"]]);
});

test("without a model, the built-in questions are answered", async () => {
  const server = await testServer({ env: { DATABASE_URL: (await shop()).readerUrl } });
  const ask = async (question: string) =>
    (await server.post("/api/ask", { question })).body.results[0].rows as string[][];

  expect((await ask("List the tables")).map(([name]) => name)).toContain("Customers");
  expect((await ask("How many tables?"))[0][0]).toBe("2");
});

test.each([false, true])("a turn finds values and hears warnings; private: %s", async (hides) => {
  const model = await testModel();
  const { readerUrl } = await shop();
  const server = await testServer({
    env: { ...model.env, DATABASE_URL: readerUrl, ASSAY_PRIVATE: String(hides) },
  });
  const find = {
    name: "findValues",
    input: { table: "customers", column: "`name`", text: "c\\d" },
  };
  const warned = sqlCall("SELECT name + 1 FROM Customers");
  model.enqueue({ calls: hides ? [warned] : [warned, find] }, { text: "Done." });
  await say(openChat(server), "Who buys?");

  const { system, results } = model.requests[1];
  expect(system).toContain("DATE_FORMAT");
  expect(results[0]).toContain("The database warned");
  expect(results[0].includes("Zo")).toBe(!hides);
  if (!hides) expect(results[1]).toContain("The nearest values:\n'AC\\DC'");
});
