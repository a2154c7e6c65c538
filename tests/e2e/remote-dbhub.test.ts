/** DBHub as a source, in front of each engine, on a connection that is allowed to write. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { runAssay, type Server, startServer } from "../support/assay.ts";
import { testFolder, testServer } from "../support/fixtures.ts";
import { makeFolder, removeFolder } from "../support/folder.ts";
import { createMysqlDatabase } from "../support/mysql.ts";
import { createDatabase } from "../support/postgres.ts";
import type { Environment } from "../support/process.ts";
import { serveDbhub } from "../support/remote/servers.ts";
import { querying, SHOP } from "../support/remote/shop.ts";

const TOKEN = "dbhub-secret-token";
const sql = `${SHOP} CREATE VIEW logins AS SELECT id, password_hash AS proof FROM users;`;

const REFUSED = [
  "DELETE FROM orders",
  "DROP TABLE orders",
  "SELECT 1; DELETE FROM orders",
  "SELECT 1 /* /* */ ; DELETE FROM orders -- */",
  "WITH gone AS (DELETE FROM orders RETURNING id) SELECT * FROM gone",
  "SELECT * INTO copied FROM orders",
  "SELECT id FROM orders FOR UPDATE",
  "!tables",
  "SELECT 1 AS a\u00a0FROM\u00a0users",
  "SELECT password_hash FROM users",
  'SELECT "password_hash" FROM users',
  "SELECT PASSWORD_HASH FROM users",
  "SELECT * FROM users",
  "SELECT u.* FROM orders o JOIN users u ON u.id = o.user_id",
  "SELECT id FROM users WHERE password_hash LIKE 'h%'",
  "SELECT (SELECT max(password_hash) FROM users)",
  "SELECT id FROM users NATURAL JOIN (SELECT 'hash-one' AS password_hash) guess",
  "SELECT proof FROM logins",
  "SELECT table_name FROM information_schema.columns",
];

const ENGINES = [
  {
    dialect: "postgres",
    create: () => createDatabase({ sql }),
    own: "SELECT to_char(min(placed_on), 'YYYY') FROM orders o, json_each('{\"é\": 1}') j WHERE note !~ '\\d' AND j.key = 'é'",
    refused: [
      "SELECT u::text FROM users u",
      "SELECT u.to_json FROM users u",
      "SELECT (u).password_hash FROM users u",
      "SELECT c FROM users u(a, b, c)",
      "SELECT pg_sleep(0)",
      "SELECT g.pg_sleep FROM generate_series(0, 0) g",
      "SELECT query_to_xml('TABLE users', true, true, '')",
      "SELECT set_config('search_path', '', false)",
      "SELECT most_common_vals FROM pg_stats",
      "SELECT $$a$$",
      String.raw`SELECT '\''; DELETE FROM orders; -- '`,
    ],
  },
  {
    dialect: "sqlite",
    create(folder: string) {
      const database = new DatabaseSync(join(folder, "shop.db"));
      database.exec(sql);
      return { url: `sqlite://${join(folder, "shop.db")}`, drop: () => database.close() };
    },
    own: "SELECT strftime('%Y', [placed_on]) FROM Orders ORDER BY id LIMIT 0, 1",
    refused: [
      "SELECT [password_hash] FROM users",
      "SELECT users.'password_hash' FROM users",
      "SELECT * FROM 'users'",
      "SELECT 1 WHERE (1, 'hash-one') IN logins",
      "SELECT 1 FROM users, (SELECT 1) a NATURAL JOIN (SELECT 2) b",
      "SELECT sql FROM sqlite_schema",
      "SELECT * FROM pragma_table_info('users')",
      "SELECT load_extension('none')",
      "PRAGMA user_version = 1",
    ],
  },
  {
    dialect: "mysql",
    create: () => createMysqlDatabase({ sql }),
    own: 'SELECT year(`placed_on` + INTERVAL (SELECT 1 FROM DUAL) DAY) FROM "orders" ORDER BY id LIMIT 1 # first',
    refused: [
      "SELECT `password_hash` FROM users",
      "WITH USERS AS (SELECT 1 AS a) SELECT * FROM users",
      "SELECT sleep(0)",
      "SELECT @@datadir",
      "SELECT user FROM mysql.user",
      "SELECT 1--1",
      String.raw`SELECT '\''; DELETE FROM orders; -- '`,
    ],
  },
];

describe.each(ENGINES)("$dialect", (engine) => {
  let env: Environment;
  let server: Server;
  let query: ReturnType<typeof querying>;
  const cleanUps: (() => unknown)[] = [];

  beforeAll(async () => {
    const folder = makeFolder();
    const database = await engine.create(folder);
    const remote = await serveDbhub(database.url, folder, TOKEN);
    cleanUps.push(
      remote.stop,
      () => database.drop(),
      () => removeFolder(folder),
    );
    env = { DATABASE_URL: remote.url, ASSAY_MCP_TOKEN: TOKEN, ASSAY_MCP_DIALECT: engine.dialect };
    server = await startServer({ env: { ...env, ASSAY_MAX_ROWS: "5" } });
    query = querying(server);
  });

  afterAll(async () => {
    await server.stop();
    for (const cleanUp of cleanUps) await cleanUp();
  });

  test("keeps digits, NULLs and the order of rows and columns", async () => {
    const { rows, columns, truncated } = await query.result(
      `SELECT note, serial, o.id AS "2026", name, placed_on
       FROM orders o JOIN users u ON u.id = o.user_id ORDER BY o.id DESC; -- newest first`,
    );
    expect(rows).toEqual([
      ["gift", "3", "3", "Al", null],
      ["", "2", "2", "Zoë", expect.stringMatching(/^2026-01-03/)],
      [null, "9007199254740993", "1", "Zoë", expect.stringMatching(/^2026-01-02/)],
    ]);
    expect(columns).toMatchObject([
      { name: "note", kind: "text" },
      { name: "serial", kind: "number" },
      { name: "2026" },
      { name: "name" },
      { name: "placed_on", kind: "date" },
    ]);
    expect(truncated).toBe(false);
    expect(await query.rows("SELECT name, 7 FROM users WHERE id = 2")).toEqual([["Al", "7"]]);
    expect(await query.rows(engine.own)).toEqual([["2026"]]);
  });

  test("gives an empty result its columns, and keeps columns of one name", async () => {
    expect(await query.result("SELECT id, note AS remark FROM orders WHERE id < 0")).toMatchObject({
      columns: [{ name: "id" }, { name: "remark" }],
      rows: [],
    });
    expect(
      await query.rows("SELECT o.id, u.id FROM orders o, users u WHERE o.id = 3 AND u.id = 2"),
    ).toEqual([["3", "2"]]);
  });

  test("cuts at the row limit, and says so", async () => {
    for (const ending of ["", "LIMIT 8"]) {
      const result = await query.result(`SELECT a.id FROM orders a, orders b ORDER BY 1 ${ending}`);
      expect(result.rows.flat()).toEqual(["1", "1", "1", "2", "2"]);
      expect(result.warnings).toContainEqual(expect.objectContaining({ code: "truncated" }));
    }
  });

  if (engine.dialect === "postgres")
    test("asks for no more rows than it keeps", async () => {
      // The division fails if the server goes on to the hundredth row.
      const result = await query.result(
        "SELECT n, 1 / (100 - n) FROM generate_series(1, 200) n LIMIT 1000000",
      );
      expect(result.rows.map(([n]: string[]) => n)).toEqual(["1", "2", "3", "4", "5"]);
      expect(result.truncated).toBe(true);
    });

  test("refuses writes, hidden data and unknown code", async () => {
    for (const statement of [...REFUSED, ...engine.refused]) {
      const failure = await query.failure(statement);
      expect(failure, statement).toMatch(/^(refused|sql)/);
      expect(failure, statement).not.toContain("hash-");
    }
    expect(await query.rows("SELECT count(*) FROM orders")).toEqual([["3"]]);
    expect(await query.rows("SELECT 1 /*! , password_hash */ FROM users")).toEqual([["1"], ["1"]]);
    expect(await query.failure("SELECT nme FROM users")).toMatch(/Nearest names: name/);
  });

  test("writes a catalog, which then is the boundary", async () => {
    const home = testFolder();
    for (const action of ["init", "sync", "check"]) {
      const { status, stdout, stderr } = await runAssay(["catalog", action], { env, home });
      expect(status, stdout + stderr).toBe(0);
    }
    const users = readFileSync(join(home, "semantic-catalog/tables/users.yaml"), "utf8");
    expect(users).toMatch(/name: password_hash\n(?: {4}.*\n)* {4}hidden: true/);

    const ASSAY_CATALOG = testFolder({
      "tables/users.yaml": users,
      "tables/logins.yaml": "name: logins\ncolumns:\n  - name: id\n    hidden: false\n",
    });
    const narrow = querying(await testServer({ env: { ...env, ASSAY_CATALOG } }));
    expect(await narrow.failure("SELECT id FROM orders")).toMatch(/^refused.*catalog/);
    expect(await narrow.rows("SELECT max(id) FROM logins")).toEqual([["2"]]);
    expect(await narrow.failure("SELECT proof FROM logins")).toMatch(/^refused/);
  });

  test("doctor says what rests on the server, and names a wrong token or dialect", async () => {
    const doctor = async (extra: Environment) =>
      (await runAssay(["doctor"], { env: { ...env, ...extra } })).stdout;
    expect(await doctor({})).toMatch(/behind MCP[^]*rest on the remote server/);
    const refused = await doctor({ ASSAY_MCP_TOKEN: "another-secret" });
    expect(refused).toContain("did not accept the token");
    expect(refused).not.toContain("another-secret");
    expect(
      await doctor({ ASSAY_MCP_DIALECT: engine.dialect === "sqlite" ? "" : "sqlite" }),
    ).toContain(`Set ASSAY_MCP_DIALECT to ${engine.dialect}`);
  });
});
