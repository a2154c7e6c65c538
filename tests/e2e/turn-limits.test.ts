/** However a model or a source behaves, a turn and a chat stay within their bounds. */
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { testFolder, testModel, testServer } from "../support/fixtures.ts";
import type { Json } from "../support/json.ts";
import { sqlCall } from "../support/model.ts";
import { type Environment, runProcess } from "../support/process.ts";
import { serveStateless } from "../support/remote/servers.ts";
import { SHOP } from "../support/remote/shop.ts";
import { jsonResult, tableTools } from "../support/remote/tools.ts";

const cellOf = (bytes: number) => sqlCall(`SELECT hex(zeroblob(${bytes / 2})) AS x`);

async function start(env: Environment = {}) {
  const model = await testModel();
  const server = await testServer({ env: { ...model.env, ...env } });
  return { model, ask: (chatId = "c") => server.post("/api/ask", { chatId, question: "Well?" }) };
}

test("a turn takes no more results once it holds 32 MiB", async () => {
  const { model, ask } = await start({ ASSAY_MAX_RESULT_BYTES: "40000000" });
  model.enqueue({ calls: [cellOf(34_000_000)] }, { calls: [cellOf(2)] }, { text: "Done." });

  const { body } = await ask();

  expect(body.results).toHaveLength(1);
  expect(model.requests[2].results).toEqual([expect.stringContaining("limit of 32 MiB in all")]);
});

test.each([
  [
    "2000 questions",
    `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1998)
     INSERT INTO turns (chat_id, position, asked_at, question_id, answer_id, question)
     SELECT 'c', i, '', i, i, 'Well?' FROM n`,
  ],
  ["256 MiB of answers", `UPDATE turns SET answer_bytes = ${256 * 2 ** 20 - 1}`],
])("a chat takes no more after %s", async (limit, nearlyFill) => {
  const file = join(testFolder(), "store.db");
  const { model, ask } = await start({ ASSAY_STORE: `sqlite:${file}` });
  model.always({ text: "Fine." });
  await ask();
  await runProcess("sqlite3", ["-cmd", ".timeout 20000", file, nearlyFill]);

  const [last, refused, elsewhere] = [await ask(), await ask(), await ask("d")];

  expect([last.status, refused.status, elsewhere.status]).toEqual([200, 413, 200]);
  expect(refused.body.error).toMatchObject({
    message: `this chat is at its limit of ${limit}`,
    hint: "Start a new chat.",
  });
});

test("references fill in at most 1 MiB", async () => {
  const { model, ask } = await start({ ASSAY_PRIVATE: "true" });
  model.enqueue({ calls: [cellOf(400_000)] });
  model.always({ text: "{{r1.x}} ".repeat(1000) });

  const { body } = await ask();

  expect(body.answer.length).toBeLessThan(2 ** 20);
  expect(body.figures.at(-1)).toMatchObject({ status: "unsupported", text: "{{r1.x}}" });
  expect(model.requests[2].question).toContain("at most 1 MiB");
});

test.each([
  ["too many rows", ["value", "n"], Array.from({ length: 900 }, (_, i) => [`v${i}`, 1])],
  ["one column", ["value"], [["v"]]],
  ["no count", ["value", "n"], [["v", null]]],
])("findValues fails when a remote source answers with %s", async (_, columns, rows) => {
  const { tools } = tableTools(SHOP);
  const query = tools.find(({ name }) => name === "execute_sql")!;
  const obey = query.run;
  query.run = (input: Json, signal) =>
    input.sql.includes("counted") ? jsonResult({ columns, rows }) : obey(input, signal);
  const remote = await serveStateless(tools);
  onTestFinished(remote.stop);
  const { model, ask } = await start({ DATABASE_URL: remote.url });
  const input = { table: "orders", column: "note", text: "v" };
  model.enqueue({ calls: [{ name: "findValues", input }] }, { text: "Sorry." });

  await ask();

  expect(model.requests[1].results[0]).toContain("did not answer with values and their counts");
});
