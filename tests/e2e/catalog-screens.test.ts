/** The routes behind the catalog's screens. */
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { makeUser } from "../support/accounts.ts";
import { readJson, type Server } from "../support/assay.ts";
import { hubFiles } from "../support/catalog-screens.ts";
import { FILES, JOINS, ORDERS, serveCatalog, STAFF } from "../support/catalog.ts";
import { testDatabase, testFolder, testServer } from "../support/fixtures.ts";
import type { Json } from "../support/json.ts";
import { testMysqlDatabase } from "../support/mysql.ts";
import { uniqueName } from "../support/postgres.ts";

const ROUTE = "/api/catalog";

function routesOf(server: Server) {
  const post = async (route: string, body: object): Promise<Json> =>
    (await server.post(`${ROUTE}/${route}`, body)).body;
  return {
    tables: async (): Promise<Json[]> => (await server.get(`${ROUTE}/tables`)).body.tables,
    table: async (id: string): Promise<Json> =>
      (await server.get(`${ROUTE}/table?table=${encodeURIComponent(id)}`)).body,
    map: (expand?: unknown) => post("map", { expand }),
    sample: (table?: string) => post("sample", { table }),
    drift: (table?: string) => post("drift", { table }),
    validate: async (path: string, body: string): Promise<Json> =>
      (await server.fetch(`${ROUTE}/validate/${path}`, { method: "POST", body }).then(readJson))
        .body,
  };
}

const messagesOf = ({ findings }: Json): string[] => findings.map(({ message }: Json) => message);

test("a viewer gets descriptions and joins, and no hidden name, path or sampled value", async () => {
  const { server } = await serveCatalog({
    "tables/staff.yaml": `description: Has the salary.\n${STAFF}    description: Their team.
    sampled: {values: [Quokkas], complete: true}\n  - name: password_hash\n`,
    "tables/orders.yaml": `${ORDERS}    enum_values: [5, 9]\n`,
    "tables/refunds.yaml": "name: refunds\nhidden: true\n",
    "relationships/joins.yaml": `${JOINS}  - {from_table: refunds, from_column: id, to_table: orders, to_column: id}
  - {from_table: staff, from_column: salary, to_table: orders, to_column: total}\n`,
  });
  const viewer = routesOf(await makeUser(server));

  const seen = await Promise.all([
    viewer.tables(),
    viewer.table("staff"),
    viewer.table("orders"),
    viewer.map(),
    viewer.map(["orders"]),
  ]);
  const [tables, staff, orders, map] = seen;

  expect(JSON.stringify(seen)).not.toMatch(/salary|refunds|password|Quokkas|\.yaml/);
  expect(tables).toMatchObject([{ id: "orders" }, { id: "staff", columns: ["id", "team"] }]);
  expect(staff.columns[1]).toMatchObject({ description: "Their team.", lists: [] });
  expect(orders.columns[1].lists).toMatchObject([{ values: ["5", "9"], complete: true }]);
  expect(orders.joins).toMatchObject([{ from: "orders", fromColumns: ["staff_id"], to: "staff" }]);
  expect(map).toMatchObject({ total: 2, tables: [{ more: 0 }, { more: 0, columnCount: 2 }] });
  const absent = JSON.stringify(await viewer.table("nothing")).replace("nothing", "refunds");
  expect(JSON.stringify(await viewer.table("refunds"))).toBe(absent);
  expect(JSON.stringify(await viewer.map(["refunds"]))).toBe(absent);
  for (const reply of [viewer.sample("staff"), viewer.drift(), viewer.validate("a.md", "")])
    expect((await reply).error.code).toBe("forbidden");

  expect(await routesOf(server).table("staff")).toMatchObject({
    path: "tables/staff.yaml",
    columns: [{}, { name: "salary", hidden: true }, { lists: [{ values: ["Quokkas"] }] }, {}],
  });
});

test("the map of 2,000 tables opens on the hub, grows by steps, and says when it is full", async () => {
  const { tables, map } = routesOf((await serveCatalog(hubFiles(2000))).server);
  const ids = ({ tables }: Json): string[] => tables.map(({ id }: Json) => id);

  expect(await tables()).toHaveLength(2002);
  const opening = await map();
  expect(opening).toMatchObject({ centre: "hub", total: 2002, full: false });
  expect(opening.tables.slice(0, 2)).toMatchObject([
    { id: "hub", more: 1988 },
    { id: "s1999", more: 1 },
  ]);
  expect(opening.joins).toHaveLength(12);
  expect(ids(await map(["hub", "s1999"]))).toEqual([...ids(opening), "leaf"]);
  expect(ids(await map(["leaf"]))).toEqual(["leaf", "s1999"]);
  const full = await map(Array(100).fill("hub"));
  expect([full.full, full.tables.length, full.tables[0].more]).toEqual([true, 100, 1901]);
  for (const bad of ["hub", [1], Array(101).fill("hub")])
    expect((await map(bad)).error.code).toBe("invalid");
});

test("unsaved text is judged as a save would judge it, and nothing is written", async () => {
  const { server, at, status } = await serveCatalog();
  const { validate } = routesOf(server);

  for (const [path, text, line] of [
    ["tables/orders.yaml", "name: orders\ncolumns:\n\t- name: id\n", 3],
    ["tables/orders.yaml", "\uFEFFname: orders\r\nhiden: true\r\n", 2],
    ["tables/twin.yaml", ORDERS, 1],
    ["tables/staff.yaml", "name: staff\ncolumns:\n  - name: id\n", undefined],
  ] as const) {
    const { problems } = await validate(path, text);
    const route = `${ROUTE}/files/${path}`;
    const etag = (await server.fetch(route)).headers.get("etag");
    const headers: Record<string, string> = etag ? { "if-match": etag } : {};
    const { body } = await server
      .fetch(route, { method: "PUT", headers, body: text })
      .then(readJson);
    expect(problems).toMatchObject([{ path, line: line ?? body.error.line }]);
    expect(body.error.message).toContain(problems[0].message);
  }
  expect(await validate("tables/orders.yaml", `description: New.\n${ORDERS}`)).toEqual({
    problems: [],
  });
  expect(await validate("notes.md", "")).toEqual({ problems: [] });
  expect(readFileSync(at("tables/orders.yaml"), "utf8")).toBe(ORDERS);
  expect((await status()).revision).toBe(1);
});

test("drift is found for one table or for all, and a sample leaves out what is hidden", async () => {
  const { server } = await serveCatalog({
    ...FILES,
    "tables/orders.yaml": `${ORDERS}  - name: gone\n`,
    "relationships/joins.yaml": JOINS.replace("to_column: id", "to_column: lost"),
    "queries/bad.yaml": "question: Bad?\nsql: SELECT absent FROM orders\n",
  });
  const { drift, sample } = routesOf(server);

  expect((await drift("staff")).findings).toMatchObject([
    { path: "relationships/joins.yaml", line: 2, message: expect.stringContaining("staff.lost") },
  ]);
  expect((await drift("orders")).findings).toContainEqual({
    path: "tables/orders.yaml",
    line: 5,
    message: expect.stringContaining("gone"),
  });
  const all = messagesOf(await drift()).join("\n");
  for (const name of ["gone", "lost", "refunds", "absent"]) expect(all).toContain(name);
  expect((await sample("staff")).columns).toMatchObject([{ name: "id" }, { name: "team" }]);
  expect((await sample("orders")).error.message).toContain("gone");
  expect((await sample("notes")).error.code).toBe("not_found");
  expect((await sample()).error.code).toBe("invalid");
  expect((await drift("notes")).error.code).toBe("not_found");
});

test("a sample runs under the asker's role and is audited; a mapped user gets no sampled value", async () => {
  const role = uniqueName("north");
  const table = `"odd schema"."a""b; --"`;
  const database = await testDatabase({
    sql: `CREATE ROLE ${role}; CREATE SCHEMA "odd schema"; CREATE TABLE ${table} ("Select" text);
      INSERT INTO ${table} VALUES ('Quokkaland'), ('Wombatia');
      GRANT USAGE ON SCHEMA "odd schema" TO ${role}; GRANT SELECT ON ${table} TO ${role};
      ALTER TABLE ${table} ENABLE ROW LEVEL SECURITY;
      CREATE POLICY own ON ${table} USING ("Select" = 'Quokkaland')`,
  });
  const folder = testFolder({
    "tables/odd.yaml": `name: 'a"b; --'\nschema: odd schema\ncolumns:\n  - name: Select
    sampled: {values: [Wombatia], complete: true}\n`,
  });
  const server = await testServer({ env: { DATABASE_URL: database.url, ASSAY_CATALOG: folder } });
  const user = await makeUser(server, { role: "editor", databaseRole: role });
  const [mapped, unmapped] = [routesOf(user), routesOf(server)];
  const [{ id }] = (await mapped.tables()) as [Json];

  expect((await mapped.sample(id)).rows).toEqual([["Quokkaland"]]);
  expect((await unmapped.sample(id)).rows).toHaveLength(2);
  expect((await mapped.table(id)).columns).toMatchObject([{ name: "Select", lists: [] }]);
  expect((await mapped.drift(id)).error.code).toBe("forbidden");
  expect(messagesOf(await unmapped.drift(id))).toEqual([expect.stringContaining("Quokkaland")]);
  const audit = async (query: string) =>
    JSON.stringify((await server.get(`/api/audit?${query}`)).body);
  await expect.poll(() => audit(`user=${user.name}`)).toContain("LIMIT 20");
  await expect.poll(() => audit("action=catalog.check")).toContain("odd schema");
});

test("a drift check that its client leaves gives up its place", async () => {
  const database = await testDatabase({ sql: "CREATE TABLE orders (id int, total int)" });
  const folder = testFolder({ "tables/orders.yaml": ORDERS });
  const server = await testServer({ env: { DATABASE_URL: database.url, ASSAY_CATALOG: folder } });

  await Promise.allSettled(
    [1, 2, 4, 8, 16, 32].map((ms) =>
      server.fetch(`${ROUTE}/drift`, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: "{}",
        signal: AbortSignal.timeout(ms),
      }),
    ),
  );

  await expect.poll(() => routesOf(server).drift()).toEqual({ findings: [], warnings: [] });
});

test("a table on MySQL is sampled, and checked for drift", async () => {
  const database = await testMysqlDatabase({
    sql: `CREATE TABLE \`order book\` (id int PRIMARY KEY, \`key\` varchar(9), pin int);
      INSERT INTO \`order book\` VALUES (1, 'a', 1234)`,
  });
  const catalog = testFolder({
    "tables/book.yaml":
      "name: order book\ncolumns:\n  - name: id\n  - name: key\n  - {name: pin, hidden: true}\n",
  });
  const routes = routesOf(
    await testServer({ env: { DATABASE_URL: database.url, ASSAY_CATALOG: catalog } }),
  );

  expect((await routes.sample("order book")).rows).toEqual([["1", "a"]]);
  expect(messagesOf(await routes.drift("order book"))).toEqual([]);
  await database.query("ALTER TABLE `order book` DROP COLUMN `key`");
  expect(messagesOf(await routes.drift("order book"))).toEqual([expect.stringContaining("key")]);
});
