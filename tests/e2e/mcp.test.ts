/** The MCP server's tools and resources, through the official clients. */
import { describe, expect, test } from "vitest";
import { FILES, manyTables, serveCatalog } from "../support/catalog.ts";
import { testModel, testServer } from "../support/fixtures.ts";
import type { Json } from "../support/json.ts";
import { call, clientKinds, overHttp, overStdio, toolNames } from "../support/mcp.ts";
import { sqlCall } from "../support/model.ts";
import { ENDLESS_SQL, REVENUE_CHART, REVENUE_ROWS, REVENUE_SQL, useShop } from "../support/shop.ts";

const shop = useShop();

const pairings = clientKinds.flatMap((kind) =>
  ["http", "stdio"].map((via) => [kind, via] as const),
);

test.each(pairings)("the %s client over %s uses every tool, and cancels", async (kind, via) => {
  const model = await testModel();
  const env = { ...shop.env(), ...model.env };
  const client = await (via === "http"
    ? overHttp(await testServer({ env }), kind)
    : overStdio(kind, env));
  model.enqueue({ calls: [sqlCall("SELECT count(*) FROM orders")] }, { text: "There are 5." });

  const awkward = 'Zoë "李" \\ \n';
  const [result, command, search, values, chart, asked] = await Promise.all([
    call(client, "executeSQL", { sql: `SELECT '${awkward}' AS text, NULL AS nothing` }),
    call(client, "executeCommand", { command: "ls tables" }),
    call(client, "searchCatalog", { query: "order total" }),
    call(client, "findValues", { table: "customers", column: "name", text: "zoe" }),
    call(client, "generateChart", { sql: REVENUE_SQL, ...REVENUE_CHART }),
    call(client, "ask", { question: "How many orders?" }),
  ]);

  if (kind !== "sdk") {
    expect(client.getNegotiatedProtocolVersion()).toBe(
      kind === "modern" ? "2026-07-28" : "2025-11-25",
    );
  }
  expect(client.getInstructions()).toMatch(/default \(postgres[^]*searchCatalog[^]*ask tool/);
  expect(await toolNames(client)).not.toContain("askUser");
  expect(result.structuredContent.rows).toEqual([[awkward, null]]);
  expect(JSON.parse(result.content[0].text)).toEqual(result.structuredContent);
  expect(command.structuredContent.stdout).toBe("customers.yaml\norders.yaml\n");
  expect(search.structuredContent.tables[0].name).toBe("public.orders");
  expect(search.structuredContent.details).toContain("placed_on");
  expect(values.structuredContent.values[0].value).toBe("Zoë");
  expect(chart.structuredContent).toMatchObject({
    chart: REVENUE_CHART,
    result: { rows: REVENUE_ROWS },
  });
  expect(asked.structuredContent).toMatchObject({
    answer: "There are 5.",
    results: [{ rows: [["5"]] }],
    figures: [{ text: "5", status: "supported" }],
  });
  const { resources } = await client.listResources();
  const { uri } = resources.find((file: Json) => file.name === "tables/orders.yaml");
  expect((await client.readResource({ uri })).contents[0].text).toContain("placed_on");

  const stop = new AbortController();
  const endless = { name: "executeSQL", arguments: { sql: ENDLESS_SQL } };
  const options = kind === "sdk" ? [undefined, { signal: stop.signal }] : [{ signal: stop.signal }];
  const ended = expect(client.callTool(endless, ...options)).rejects.toThrow();
  await shop.expectLongQueries(1);
  stop.abort();
  await ended;
  await shop.expectLongQueries(0);
});

test("results carry their warnings, failures their reasons, and the audit both", async () => {
  const server = await testServer({ env: { ...shop.env(), ASSAY_MAX_ROWS: "2" } });
  const client = await overHttp(server, "sdk");
  const reason = async (name: string, input: object) => {
    const { isError, content } = await call(client, name, input);
    expect(isError).toBe(true);
    return content[0].text;
  };

  const cut = await call(client, "executeSQL", { sql: "SELECT id FROM orders" });

  expect(cut.structuredContent).toMatchObject({
    truncated: true,
    warnings: [{ code: "truncated" }],
  });
  expect(await reason("executeSQL", { sql: "DELETE FROM orders" })).toMatch(/SELECT|read/);
  expect(await reason("executeSQL", {})).toContain('needs "sql"');
  expect(await reason("executeSQL", { sql: "SELECT 1", source: "other" })).toContain("other");
  expect(await reason("executeSQL", { sql: "SELECT 1", source: 7 })).toContain("a string");
  expect(await reason("generateChart", REVENUE_CHART)).toContain("generateChart needs its query");
  expect(await reason("generateChart", { ...REVENUE_CHART, sql: "SELECT nope" })).toContain("nope");
  expect(await reason("generateChart", { ...REVENUE_CHART, sql: "SELECT 1 AS n" })).toMatch(
    /month|revenue/,
  );
  await expect(call(client, "askUser", { question: "Which?" })).rejects.toThrow(/no tool/);
  await expect(call(client, "ask", { question: "With no model?" })).rejects.toThrow(/no tool/);
  for (const tool of (await client.listTools()).tools) {
    expect(tool.inputSchema.required).not.toContain("explanation");
    expect(tool.annotations.readOnlyHint).toBe(true);
  }
  await expect
    .poll(async () => (await server.get("/api/audit")).body.entries)
    .toEqual(
      expect.arrayContaining([
        expect.objectContaining({ via: "mcp", subject: "SELECT id FROM orders", verdict: "ok" }),
        expect.objectContaining({ via: "mcp", subject: "DELETE FROM orders", verdict: "refused" }),
      ]),
    );
});

test("long results, and reals in SQLite, arrive exactly", async () => {
  const client = await overStdio("sdk");
  const pieces = ['"', "\\", "é", "\t", '"""\\\\', "\x7f"];
  const texts = Array.from({ length: 400 }, (_, index) => {
    const padding = "x".repeat(index % 70);
    return padding + pieces[index % pieces.length] + padding.slice(0, index % 11);
  });
  const reals = ["0.0001", "-0.5", "100.0", "19.9", "9999999999.9999", "10000000000.5", "1e-05"];
  reals.push("0.00015", "0.30000000000000004", "0.0");
  const rows = texts.map((text, index) => [text, reals[index % reals.length]]);
  const sql = `VALUES ${rows.map(([text, real]) => `('${text}', ${real})`).join()}`;

  const { content, structuredContent } = await call(client, "executeSQL", { sql });

  expect(structuredContent.rows).toEqual(rows);
  expect(JSON.parse(content[0].text)).toEqual(structuredContent);
});

test("ask follows up in its chat, which the page can open", async () => {
  const { model, server } = await shop.start();
  const client = await overHttp(server, "modern");
  model.enqueue({ text: "First." }, { text: "Second." });

  const { chatId, url } = (await call(client, "ask", { question: "One?" })).structuredContent;
  await call(client, "ask", { question: "Two?", chatId });

  expect(url).toBe(`${server.url}/chat/${chatId}`);
  expect(model.requests[1].raw).toContain("First.");
  expect((await server.get(`/api/chats/${chatId}`)).body.messages).toHaveLength(4);
});

test("the prompt is completed from the verified questions", async () => {
  const client = await overStdio("modern");
  const ref = { type: "ref/prompt", name: "question" };

  const { completion } = await client.complete({
    ref,
    argument: { name: "question", value: "refund" },
  });
  const [question] = completion.values;
  const { messages } = await client.getPrompt({ name: "question", arguments: { question } });

  expect(question).toMatch(/refund/i);
  expect(messages[0].content.text).toContain(question);
});

describe("resources", () => {
  test("hold nothing hidden, and only listed files can be read", async () => {
    const { server } = await serveCatalog({
      ...FILES,
      "tables/refunds.yaml": "name: refunds\nhidden: true\n",
      "notes/été 100%.md": "Summer.\n",
    });
    const client = await overHttp(server, "sdk");

    const { resources } = await client.listResources();
    const texts = await Promise.all(resources.map(({ uri }: Json) => client.readResource({ uri })));

    expect(JSON.stringify(texts)).toMatch(/Summer[^]*team/);
    expect(JSON.stringify([resources, texts])).not.toMatch(/salary|refunds/);
    for (const path of ["tables/refunds.yaml", "../work.db", ""]) {
      const uri = `assay://catalog/default/${path}`;
      await expect(client.readResource({ uri })).rejects.toMatchObject({ code: -32002 });
    }
  });

  test("come in pages", async () => {
    const client = await overHttp((await serveCatalog(manyTables(1003))).server, "sdk");

    const first = await client.listResources();
    const second = await client.listResources({ cursor: first.nextCursor });

    const uris = [...first.resources, ...second.resources].map((file: Json) => file.uri);
    expect([first.resources.length, new Set(uris).size]).toEqual([1000, 1003]);
    expect(second.nextCursor).toBeUndefined();
    await expect(client.listResources({ cursor: "x" })).rejects.toThrow(/cursor/);
  });
});
