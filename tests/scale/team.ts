/** A server on each kind of store, with a small source and a model that runs one query a turn. */
import assert from "node:assert/strict";
import { type Server, startServer } from "../support/assay.ts";
import { sqlCall, startModel } from "../support/model.ts";
import { createDatabase } from "../support/postgres.ts";
import { type Job, post } from "./meter.ts";
import { onEach, type Place, series, STORES } from "./places.ts";

export const SALES_ROWS = 500;
export const SALES_SQL = "SELECT id, customer, total, note FROM sales ORDER BY id";
const ANSWER = "The sales are in the table.";

export async function onEachStore(work: (server: Server, store: Place) => Promise<void>) {
  const source = await createDatabase({
    sql: `CREATE TABLE sales AS SELECT n AS id, 'Customer ' || n % 37 AS customer,
      n * 1.25 AS total, md5(n::text) AS note FROM ${series(SALES_ROWS)}`,
  });
  await onEach(STORES, async (store) => {
    const model = await startModel();
    let hasQueried = false;
    model.always(() => {
      model.requests.length = 0;
      hasQueried = !hasQueried;
      return hasQueried ? { calls: [sqlCall(SALES_SQL)] } : { text: ANSWER };
    });
    const env = { DATABASE_URL: source.url, ASSAY_STORE: store.url, ...model.env };
    const server = await startServer({ home: store.home, env });
    await work(server, store);
    await server.stop();
    await model.stop();
  });
}

export function ask(server: Server, chatId?: string): Job {
  return post(server, "/api/ask", { question: "Which sales were there?", chatId }, (body) => {
    assert.equal(body.answer, ANSWER);
    assert.equal(body.results[0].rows.length, SALES_ROWS);
  });
}
