/** What a chat of ten turns sends to the model. The AI SDK's own client asks the questions. */
import assert from "node:assert/strict";
import { openChat, partsOf, proseOf, say } from "../../support/chat.ts";
import { type Call, sqlCall } from "../../support/model.ts";
import { costRow, VERSUS_BASELINE } from "../report.ts";
import { CALLS, cellsOf, DELTAS, QUESTION, SQL } from "../scripted-turn.ts";
import type { Plan, Section } from "../section.ts";
import { assay, baseline, startRig, type Subject, takeSentBytes } from "../subjects.ts";

interface Exchange {
  question: string;
  sql: string;
  calls: Call[];
}

function ask(question: string, sql: string): Exchange {
  return { question, sql, calls: [sqlCall(sql)] };
}

function revenueOf(status: string): Exchange {
  return ask(
    `And of ${status} orders alone?`,
    SQL.replace(/status NOT IN .*/, `status = '${status}'`),
  );
}

function ordersBy(column: string): Exchange {
  return ask(
    `How many orders are there by ${column}?`,
    `SELECT ${column}, count(*) AS orders FROM orders GROUP BY 1 ORDER BY 1`,
  );
}

/** The large result comes halfway, since the earlier it comes the more it costs the baseline. */
const EXCHANGES: Exchange[] = [
  { question: QUESTION, sql: SQL, calls: CALLS },
  ...["pending", "confirmed", "shipped"].map(revenueOf),
  ask("List the first thousand orders.", "SELECT * FROM orders ORDER BY created_at LIMIT 1000"),
  ...["status", "payment_method"].map(ordersBy),
  ...["delivered", "cancelled", "refunded"].map(revenueOf),
];

async function kilobytesSent(subject: Subject, { database }: Plan): Promise<number> {
  const rig = await startRig(subject);
  const client = openChat(rig.server);
  for (const { question, sql, calls } of EXCHANGES) {
    rig.model.enqueue(...calls.map((call) => ({ calls: [call] })), { text: DELTAS });
    const reply = await say(client, question);
    const [{ output }] = partsOf(reply, "tool-executeSQL");
    assert.deepEqual(cellsOf(output), await database.query(sql));
    assert.equal(proseOf(reply), DELTAS.join(""));
  }
  const last = rig.model.requests.at(-1)!.raw;
  for (const { question } of EXCHANGES) assert.ok(last.includes(question), `Lost: ${question}`);
  await rig.stop();
  return takeSentBytes(rig.model) / 1000;
}

export const chat: Section = async (plan) => {
  const ours = await kilobytesSent(assay(plan), plan);
  const theirs = await kilobytesSent(baseline(plan), plan);
  return [
    ["Ten turns, with 1,000 rows in the fifth", ...VERSUS_BASELINE],
    costRow("Sent to the model, KB", [ours], [theirs], 4),
  ];
};
