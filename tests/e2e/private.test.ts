/** In private mode no value from the database reaches the model, by any route. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runAssay } from "../support/assay.ts";
import { openChat, partsOf, proseOf, say } from "../support/chat.ts";
import { testDatabase, testFolder, testModel, testServer } from "../support/fixtures.ts";
import type { Json } from "../support/json.ts";
import { chartCall, commandCall, type MockModel, sqlCall } from "../support/model.ts";
import { runProcess } from "../support/process.ts";

const SCHEMA = `
  CREATE TABLE sales (id int PRIMARY KEY, region text, amount numeric(10,2), sold_on date);
  WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100)
  INSERT INTO sales SELECT i, CASE WHEN i <= 99 THEN 'Quokka*land' ELSE 'Wombatia' END,
    CASE WHEN i <= 99 THEN 7391.25 ELSE 48213.75 END, '2019-07-23' FROM n;`;
const VALUES = /quokka|wombatia|7,?391|48,?213|731,?733|2019-07/i;
const BY_REGION = "SELECT region, max(amount) AS top FROM sales GROUP BY 1 ORDER BY 2";

function everythingSent(model: MockModel): string {
  return model.requests.map((request) => request.raw).join();
}

describe.each(["postgres", "sqlite"])("on %s", (engine) => {
  async function setUp(env = {}) {
    const home = testFolder();
    const file = join(home, "sales.db");
    await runProcess("sqlite3", [file, SCHEMA]);
    const url = engine === "sqlite" ? `sqlite:${file}` : (await testDatabase({ sql: SCHEMA })).url;
    const model = await testModel();
    const settings = { DATABASE_URL: url, ...model.env, ASSAY_PRIVATE: "true", ...env };
    const start = (more = {}) => testServer({ home, env: { ...settings, ...more } });
    return { home, model, settings, start };
  }

  const probes = [
    sqlCall(BY_REGION),
    sqlCall("SELECT * FROM sales"),
    sqlCall(
      engine === "sqlite"
        ? "SELECT json_extract('{}', region) FROM sales"
        : "SELECT region::int FROM sales",
    ),
    sqlCall("SELECT id FROM sales WHERE region = 'Wombat'"),
    commandCall("cat tables/*"),
    { name: "searchCatalog", input: { explanation: "Looking", query: "sales region" } },
    { name: "findValues", input: { table: "sales", column: "region", text: "Wombat" } },
  ];

  test.each([false, true])("each route leaks only without it (folder: %s)", async (hasFolder) => {
    const { home, model, settings, start } = await setUp();
    if (hasFolder)
      expect((await runAssay(["catalog", "init"], { home, env: settings })).status).toBe(0);
    model.enqueue({ calls: probes }, { text: "Done." }, { calls: probes }, { text: "Done." });

    await say(openChat(await start({ ASSAY_PRIVATE: "false" })), "Sales?");
    const [open] = model.requests.splice(0).slice(1);
    const reply = await say(openChat(await start()), "Sales?");

    for (const told of [open.system, ...open.results]) expect(told).toMatch(VALUES);
    expect(everythingSent(model)).not.toMatch(VALUES);
    expect(partsOf(reply, "tool-executeSQL")[0].output.rows[1][0]).toBe("Wombatia");
    expect(partsOf(reply, "tool-executeSQL")[2].errorText).toMatch(VALUES);
  });

  test("an error in the statement itself still reaches the model", async () => {
    const { model, start } = await setUp();
    model.enqueue({ calls: [sqlCall("SELECT regoin FROM sales")] }, { text: "Sorry." });

    await say(openChat(await start()), "Sales?");

    expect(model.requests[1].results[0]).toMatch(/regoin[^]*region/);
  });

  test("references are filled in for the user, and stay references in the history", async () => {
    const { model, start } = await setUp();
    const chat = openChat(await start());
    model.enqueue(
      { calls: [sqlCall(BY_REGION)] },
      { text: [..."{{r1[last].region}} has {{r1[2].top}}; {{r1.region}} has {x}."] },
      { text: "Still {{r1[1].top}}. [More](https://example.com/{{r1.region}})" },
      { text: "Still {{r1[1].top}}." },
    );

    const first = await say(chat, "Top sale by region?");
    const second = await say(chat, "Again?");

    expect(proseOf(first)).toBe("Wombatia has 48213.75; Quokka\\*land has {x}.");
    expect(first.metadata).toMatchObject({
      confidence: "high",
      figures: [{ text: "48213.75", status: "supported", result: "r1", row: 1, column: 1 }],
    });
    expect(partsOf(second, "text").map((part: Json) => part.text)).toEqual([
      "Still 7391.25. [More](https://example.com/{{r1.region}})",
      "Still 7391.25.",
    ]);
    expect(everythingSent(model)).not.toMatch(VALUES);
  });

  test("the number of rows is not told, since a query can make it any value", async () => {
    const { model, start } = await setUp();
    const metric = chartCall({ chartType: "metric", title: "Sales", x: "id", y: ["id"] });
    const upTo = (last: number) => sqlCall(`SELECT id FROM sales WHERE id <= ${last}`);
    model.enqueue({ calls: [upTo(0), upTo(1), upTo(73), metric] }, { text: "Done." });

    await say(openChat(await start()), "Sales?");

    const { results } = model.requests[1];
    expect(results.map((text) => text.split(/[\n.]/)[0])).toEqual([
      "r1: no rows",
      "r2: one row",
      "r3: several rows",
      "a metric shows one row, and r3 has several",
    ]);
    expect(results.join()).not.toContain("73");
  });

  test("a reference to an empty text leaves no blank answer", async () => {
    const { model, start } = await setUp();
    model.enqueue({ calls: [sqlCall("SELECT '' AS note")] }, { text: "{{r1.note}}" });

    expect(proseOf(await say(openChat(await start()), "The note?"))).toBe("(blank)");
  });

  test("a correction names bad references and guesses, but not the right values", async () => {
    const { model, start } = await setUp();
    model.enqueue(
      { calls: [sqlCall(BY_REGION)] },
      { text: "{{r1[2].region}} sold 84213.75, or {{r1[9].top}}, or {{r1[1].top}}." },
      { text: "It is {{r1[2].top}}." },
    );

    await say(openChat(await start()), "Top sale?");

    expect(model.requests[2].question).toMatch(/84213\.75\n- \{\{r1\[9\]\.top\}\}: .*no such row/);
    expect(everythingSent(model)).not.toMatch(VALUES);
  });

  test("a chart's error does not list the columns of a result from before it", async () => {
    const { model, start } = await setUp();
    const before = await start({ ASSAY_PRIVATE: "false" });
    model.enqueue(
      { calls: [sqlCall(`SELECT count(*) AS "Wombatia" FROM sales`)] },
      { text: "So." },
    );
    await before.post("/api/ask", { chatId: "c", question: "Sales?" });
    await before.stop();
    model.requests.length = 0;
    model.enqueue({ calls: [chartCall({ chartType: "bar", x: "a", y: ["b"] })] }, { text: "No." });

    await (await start()).post("/api/ask", { chatId: "c", question: "Chart it" });

    expect(model.requests[1].results[0]).toContain("executeSQL");
    expect(everythingSent(model)).not.toMatch(VALUES);
  });

  test("a chat begun without it, and a catalog edited since, bring no value along", async () => {
    const { home, model, settings, start } = await setUp();
    await runAssay(["catalog", "init"], { home, env: settings });
    const before = await start({ ASSAY_PRIVATE: "false" });
    model.enqueue(
      { calls: [sqlCall(`SELECT max(amount) FROM sales WHERE region = 'Wombatia'`)] },
      { text: "Wombatia sold 48213.75." },
    );
    await before.post("/api/ask", { chatId: "c", question: "Top sale?" });
    await before.stop();
    const server = await start();
    writeFileSync(join(home, "semantic-catalog/glossary.md"), "# Terms\n\n## Haul\n\nA sale.\n");
    model.requests.length = 0;
    model.always({ text: "Fine." });

    await expect
      .poll(async () => {
        await server.post("/api/ask", { chatId: "c", question: "And now?" });
        return model.requests.at(-1)?.system;
      })
      .toContain("Haul");

    expect(model.requests[0].question).toContain("Top sale?");
    expect(everythingSent(model)).not.toMatch(VALUES);
  });
});
