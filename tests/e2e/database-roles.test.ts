/** Users who are mapped to PostgreSQL roles, under real row-level security. */
import { expect, test } from "vitest";
import { makeUser } from "../support/accounts.ts";
import type { Server } from "../support/assay.ts";
import { openChat, say } from "../support/chat.ts";
import { testDatabase, testModel, testServer } from "../support/fixtures.ts";
import { call, overHttp } from "../support/mcp.ts";
import { commandCall, sqlCall } from "../support/model.ts";
import { uniqueName } from "../support/postgres.ts";
import { testPgBouncer } from "../support/proxies.ts";
import type { Environment } from "../support/process.ts";

const PLACES = "SELECT DISTINCT place FROM sales ORDER BY 1";
const FILE = "/api/catalog/files/tables/sales.yaml";

async function setUp(env: Environment = {}, pooled = false) {
  const [reader, north, south, stranger] = ["reader", "north", "south", "stranger"].map(uniqueName);
  const database = await testDatabase({
    sql: `CREATE ROLE ${north}; CREATE ROLE ${south}; CREATE ROLE ${stranger};
      CREATE ROLE ${reader} LOGIN BYPASSRLS IN ROLE ${north}, ${south};
      CREATE TABLE sales (owner name, place text);
      INSERT INTO sales SELECT '${north}', 'Quokkaland' FROM generate_series(1, 50);
      INSERT INTO sales SELECT '${south}', 'Wombatia' FROM generate_series(1, 50);
      CREATE TABLE payroll (id int);
      GRANT SELECT ON sales TO ${north}, ${south}; GRANT SELECT ON payroll TO ${south};
      ALTER TABLE sales ENABLE ROW LEVEL SECURITY;
      CREATE POLICY own ON sales USING (owner = current_user);
      CREATE FUNCTION become(name text) RETURNS text STABLE LANGUAGE sql
        AS $$ SELECT set_config('role', name, true) $$;
      ANALYZE;`,
  });
  const url = pooled ? (await testPgBouncer([database]))[0] : database.urlFor(reader);
  const server = await testServer({ env: { DATABASE_URL: url, ASSAY_POOL_SIZE: "1", ...env } });
  const mapped = (databaseRole: string) => makeUser(server, { role: "editor", databaseRole });
  return { server, mapped, north, south, stranger };
}

async function run(who: Server, sql: string) {
  const { body } = await who.post("/api/sql", { sql });
  return body.error?.message ?? body.rows.join();
}

test.each([false, true])(
  "users who share a connection get their own rows (pooler: %s)",
  async (pooled) => {
    const { server, mapped, north, south } = await setUp({}, pooled);
    const askers = [await mapped(north), await mapped(south), server];
    const expected = ["Quokkaland", "Wombatia", "Quokkaland,Wombatia"];

    const answers = await Promise.all(
      Array.from({ length: 30 }, (_, i) => run(askers[i % 3], PLACES)),
    );

    expect(answers).toEqual(answers.map((_, i) => expected[i % 3]));
    expect(await run(askers[0], "SELECT count(*) FROM payroll")).toContain("permission denied");
    expect(await run(askers[1], "SELECT count(*) FROM payroll")).toBe("0");
  },
);

test("a statement cannot leave the role, and an unusable role is named", async () => {
  const { server, mapped, north, stranger } = await setUp();
  const user = await mapped(north);

  for (const sql of [
    "RESET ROLE",
    "SET ROLE NONE; SELECT place FROM sales",
    "SELECT set_config('role', 'none', true), place FROM sales",
    "SELECT become('none'), place FROM sales",
    "SELECT query_to_xml('SELECT 1', true, true, '')",
    "SELECT most_common_vals FROM pg_stats",
  ])
    expect((await user.post("/api/sql", { sql })).body.error?.code, sql).toBe("refused");
  expect(await run(server, "SELECT become('none')")).toBe("none");

  expect(await run(await mapped(stranger), PLACES)).toContain("not a member");
  expect(await run(await mapped("no_such_role"), PLACES)).toContain("no such role");
});

test("no route shows a mapped user a sampled value, or another's row", async () => {
  const model = await testModel();
  const { server, mapped, north } = await setUp(model.env);
  const user = await mapped(north);
  const probes = [
    sqlCall(PLACES),
    sqlCall("SELECT * FROM sales WHERE place = 'Wombat'"),
    commandCall("cat tables/*"),
    { name: "searchCatalog", input: { explanation: "Looking", query: "sales place" } },
    { name: "findValues", input: { table: "sales", column: "place", text: "Wombat" } },
  ];
  const seenBy = async (who: Server) => {
    model.enqueue({ calls: probes }, { text: "Done." });
    await say(openChat(who), "Sales?");
    const [, { system, results }] = model.requests.splice(0);
    const read = async (path: string) => (await who.fetch(path)).text();
    return [system, ...results, await read(FILE), await read("/api/catalog/export")];
  };

  for (const text of await seenBy(server)) expect(text).toContain("Wombatia");
  const seen = await seenBy(user);
  for (const text of seen) expect(text).not.toContain("Wombatia");
  expect(seen[1]).toContain("Quokkaland");

  const file = await user.fetch(FILE);
  const headers = { "if-match": file.headers.get("etag")! };
  expect((await user.fetch(FILE, { method: "PUT", headers, body: await file.text() })).status).toBe(
    403,
  );
  expect(
    (await user.post("/api/catalog/queries", { question: "Where?", sql: PLACES })).status,
  ).toBe(201);
});

test("plans and MCP run under the role too", async () => {
  const { server, mapped, north } = await setUp();
  const user = await mapped(north);
  const plan = async (who: Server, sql: string) =>
    (await who.post("/api/workbench/plan", { sql })).body;
  const seenBy = async (who: Server) => {
    const client = await overHttp(who, "modern");
    const { resources } = await client.listResources();
    const { uri } = resources.find((file: { uri: string }) => file.uri.endsWith("sales.yaml"));
    const replies = [
      await client.readResource({ uri }),
      await call(client, "executeSQL", { sql: PLACES }),
      await call(client, "executeCommand", { command: "cat tables/*" }),
      await call(client, "searchCatalog", { query: "sales place" }),
      await call(client, "findValues", { table: "sales", column: "place", text: "Wombat" }),
    ];
    return replies.map((reply) => JSON.stringify(reply));
  };

  expect((await plan(server, "SELECT * FROM payroll")).error).toBeUndefined();
  expect((await plan(user, "SELECT * FROM payroll")).error.message).toContain("permission denied");
  for (const text of await seenBy(server)) expect(text).toContain("Wombatia");
  const seen = await seenBy(user);
  for (const text of seen) expect(text).not.toContain("Wombatia");
  expect(seen[1]).toContain("Quokkaland");
});

test("an engine without roles refuses a mapped user", async () => {
  const user = await makeUser(await testServer(), { role: "editor", databaseRole: "north" });

  expect((await user.post("/api/sql", { sql: "SELECT 1" })).status).toBe(403);
  expect((await user.post("/api/ask", { question: "Anything?" })).status).toBe(403);
  expect((await user.get("/api/status")).body.sources).toMatchObject([
    { ok: false, error: { message: expect.stringContaining("cannot take a role") } },
  ]);
});
