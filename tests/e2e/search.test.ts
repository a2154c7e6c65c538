/** Finding tables and values: the route, the command, the two tools and the informed request. */
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { runAssay } from "../support/assay.ts";
import { openChat, partsOf, say } from "../support/chat.ts";
import { testFolder, testModel, testServer } from "../support/fixtures.ts";
import { commandCall } from "../support/model.ts";
import { createDatabase, type Database } from "../support/postgres.ts";
import { runProcess } from "../support/process.ts";

const PLACES = `
  CREATE TABLE "Shop Sites" (id int PRIMARY KEY, "cityName" text, api_token text);
  INSERT INTO "Shop Sites" VALUES (1, 'São Paulo', 'tok-1'), (2, 'São Paulo', 'tok-2'),
    (3, 'Zürich', NULL), (4, 'Coeur d''Alene', NULL), (5, '50% Town', NULL), (6, NULL, NULL),
    (7, 'Philadelphia', NULL);
  WITH RECURSIVE n(i) AS (SELECT 100 UNION ALL SELECT i + 1 FROM n WHERE i < 2099)
    INSERT INTO "Shop Sites" SELECT i, 'Site ' || i, NULL FROM n;`;

const FILLER = Array.from(
  { length: 300 },
  (_, n) => `CREATE TABLE ledger_${n} (id int PRIMARY KEY, posted_on date, memo text, debit int);`,
).join("\n");

let database: Database;
beforeAll(async () => {
  database = await createDatabase({
    sql: `${PLACES} ${FILLER}
      CREATE TABLE warranty_claims (id int PRIMARY KEY, site_id int REFERENCES "Shop Sites", payout int);`,
  });
});
afterAll(() => database.drop());

test("the route and the command give the same ranking", async () => {
  const env = { DATABASE_URL: database.url };
  const server = await testServer({ env });
  const question = "Warranty claim payouts";

  const { body } = await server.get(`/api/catalog/search?q=${question}&limit=2`);
  const json = await runAssay(["catalog", "search", question, "--limit", "2", "--json"], { env });
  const text = await runAssay(["catalog", "search", question], { env });

  expect(body.tables.map((table: { name: string }) => table.name)).toEqual([
    "public.warranty_claims",
    "public.Shop Sites",
  ]);
  expect(JSON.parse(json.stdout)).toEqual(body);
  expect(text.stdout).toMatch(/^1\.00 {2}public\.warranty_claims {2}tables\//);
  for (const query of ["", "q=+", "q=a&limit=x"])
    expect((await server.get(`/api/catalog/search?${query}`)).status).toBe(400);
});

test("a large catalog's likely tables go with the question, and the tool finds others", async () => {
  const model = await testModel();
  const server = await testServer({ env: { DATABASE_URL: database.url, ...model.env } });
  model.enqueue(
    { calls: [{ name: "searchCatalog", input: { explanation: "Looking", query: "city" } }] },
    { text: "Done." },
  );

  await say(openChat(server), "What is the total warranty payout?");

  expect(model.requests[0].question).toMatch(/warranty_claims[^]*payout[^]*total warranty/);
  expect(model.requests[0].raw.length / 3.5).toBeLessThan(8000);
  expect(model.requests[1].results[0]).toContain('"cityName"');
  expect(model.requests[1].raw).not.toContain("api_token");
  expect(model.requests[0].tools.map(({ name }) => name)).toContain("searchCatalog");
});

test("a catalog that goes whole needs no search, and SQL sent to the shell is redirected", async () => {
  const model = await testModel();
  model.enqueue({ calls: [commandCall("select count(*) from orders")] }, { text: "Done." });

  await runAssay(["ask", "How many orders?"], { env: model.env });

  expect(model.requests[0].tools.map(({ name }) => name)).not.toContain("searchCatalog");
  expect(model.requests[1].results[0]).toContain("Call executeSQL");
});

describe.each(["postgres", "sqlite"])("findValues on %s", (engine) => {
  async function find(...inputs: object[]) {
    const file = join(testFolder(), "places.db");
    await runProcess("sqlite3", [file, PLACES]);
    const model = await testModel();
    const url = engine === "sqlite" ? `sqlite:${file}` : database.url;
    const server = await testServer({ env: { DATABASE_URL: url, ...model.env } });
    const calls = inputs.map((input) => ({
      name: "findValues",
      input: { explanation: "Looking", table: '"Shop Sites"', column: "cityname", ...input },
    }));
    model.enqueue({ calls }, { text: "Done." });

    const parts = partsOf(await say(openChat(server), "Where?"), "tool-findValues");
    return { parts, told: model.requests[1].results };
  }

  test("finds a value through case, accents and typing slips, among thousands", async () => {
    const texts = ["sao paulo", "ZURICH", "d'alene", "50%", "Philadelfia"];

    const { parts, told } = await find(...texts.map((text) => ({ text })));

    expect(parts.map((part) => part.output.values[0].value)).toEqual([
      "São Paulo",
      "Zürich",
      "Coeur d'Alene",
      "50% Town",
      "Philadelphia",
    ]);
    expect(told[0]).toContain("'São Paulo' (2 rows)");
    expect(told[2]).toContain("'Coeur d''Alene'");
  });

  test("says when nothing is close, or more match than it shows", async () => {
    const { told } = await find({ text: "Qqqqqq" }, { text: "site" });

    expect(told[0]).toMatch(/^No value is close/);
    expect(told[1]).toMatch(/\[20 of at least \d+/);
  });

  test("reaches nothing hidden, and treats names as names", async () => {
    const { parts, told } = await find(
      { column: "api_token", text: "tok" },
      { column: 'id" AS text) || "api_token', text: "tok" },
      { table: "shop_site", text: "a" },
    );

    expect(parts.map((part) => part.state)).toEqual(Array(3).fill("output-error"));
    expect(told.join()).not.toContain("tok-1");
    expect(told[2]).toContain("Shop Sites");
  });
});
