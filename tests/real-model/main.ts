/** A real model drives a turn on the demo shop. The arguments go to llama-server. */
import assert from "node:assert/strict";
import { startServer } from "../support/assay.ts";
import { lastMessage, openChat, partsOf, proseOf } from "../support/chat.ts";
import type { Environment } from "../support/process.ts";
import { withLlama } from "./llama.ts";

// The count is in no catalog file, so only a query can supply it.
const QUESTION = "How many rows does the orders table have?";
const TRUTH_SQL = "SELECT count(*) FROM orders";

async function checkTurn(env: Environment): Promise<void> {
  const server = await startServer({ env });
  try {
    const [[truth]] = (await server.post("/api/sql", { sql: TRUTH_SQL })).body.rows;
    const chat = openChat(server);
    await chat.sendMessage({ text: QUESTION });
    const reply = lastMessage(chat);
    console.log(JSON.stringify(reply, null, 2));

    assert.ifError(chat.error);
    assert.equal(reply.metadata.mode, "model");
    const cells = partsOf(reply, "tool-executeSQL").flatMap(
      (part) => part.output?.rows.flat() ?? [],
    );
    assert(cells.includes(truth), `No query returned ${truth}`);
    const figures = proseOf(reply).replaceAll(",", "").match(/\d+/g);
    assert(figures?.includes(truth), `The answer does not give ${truth}`);
    console.log(`Passed: the model queried and reported ${truth}, the database's own count.`);
  } finally {
    await server.stop();
  }
}

await withLlama(process.argv.slice(2), checkTurn);
