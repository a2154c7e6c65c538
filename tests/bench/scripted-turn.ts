/** The turn that is timed: four shell commands, a query, a chart and an answer, one a round. */
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseChunks, postChat } from "../support/chat.ts";
import type { Json } from "../support/json.ts";
import {
  chartCall,
  commandCall,
  type ModelRequest,
  type Reply,
  sqlCall,
} from "../support/model.ts";
import type { Database } from "../support/postgres.ts";
import type { Running } from "./subjects.ts";

export const QUESTION = "What was the monthly revenue in 2026?";

export const SQL = `SELECT date_trunc('month', created_at)::date AS month, sum(total_amount) AS revenue
FROM orders
WHERE created_at >= '2026-01-01' AND created_at < '2027-01-01'
  AND status NOT IN ('cancelled', 'refunded')
GROUP BY 1 ORDER BY 1`;

const CHART = { chartType: "line", title: "Monthly revenue", x: "month", y: ["revenue"] };
export const DELTAS = Array.from({ length: 200 }, (_, index) => `word${index} `);

export const CALLS = [
  commandCall("ls"),
  commandCall("cat tables/orders.yaml"),
  commandCall("cat glossary.md"),
  commandCall("grep -ri revenue ."),
  sqlCall(SQL),
  chartCall(CHART),
];

/** Keeps no state, so that any number of turns can run at once. */
export function scriptedReply({ entries }: ModelRequest): Reply {
  const round = entries.filter((entry) => entry.kind === "result").length;
  return round < CALLS.length ? { calls: [CALLS[round]] } : { text: DELTAS };
}

/** The rows of an executeSQL output as lists, whether they came as lists or as objects. */
export function cellsOf(output: Json): Json[][] {
  return output.rows.map(Object.values);
}

/** Runs one turn in a new chat, checks all of it, and returns its latency in milliseconds. */
export type Turn = (server: Running) => Promise<number>;

export async function prepareTurn(database: Database, catalog: string): Promise<Turn> {
  const rows = await database.query(SQL);
  assert.equal(rows.length, 12);
  const [ordersFile, glossaryFile] = ["tables/orders.yaml", "glossary.md"].map((path) =>
    readFileSync(join(catalog, path), "utf8"),
  );

  return async (server) => {
    const started = performance.now();
    const stream = await (await postChat(server, randomUUID(), QUESTION)).text();
    const latency = performance.now() - started;

    const chunks = parseChunks(stream);
    const ofType = (type: string) => chunks.filter((chunk) => chunk.type === type);
    const outputs = ofType("tool-output-available").map((chunk) => chunk.output);
    assert.equal(chunks.at(-1)?.type, "finish", stream);
    assert.equal(outputs.length, CALLS.length, stream);
    const [listing, orders, glossary, matches, result, chart] = outputs;
    assert.match(listing.stdout, /^tables$/m);
    assert.equal(orders.stdout, ordersFile);
    assert.equal(glossary.stdout, glossaryFile);
    assert.match(matches.stdout, /^(\.\/)?glossary\.md:.*revenue/im);
    assert.deepEqual(cellsOf(result), rows);
    assert.deepEqual(chart.y, CHART.y);
    assert.equal(
      ofType("text-delta")
        .map((chunk) => chunk.delta)
        .join(""),
      DELTAS.join(""),
    );
    return latency;
  };
}
