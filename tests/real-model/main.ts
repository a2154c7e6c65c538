/** A real model drives a turn on the demo shop. The arguments go to llama-server. */
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startServer } from "../support/assay.ts";
import { lastMessage, openChat, partsOf, proseOf } from "../support/chat.ts";
import { repository } from "../support/paths.ts";
import { freePort } from "../support/ports.ts";
import { type RunningProcess, startProcess } from "../support/process.ts";

// The count is in no catalog file, so only a query can supply it.
const QUESTION = "How many rows does the orders table have?";
const TRUTH_SQL = "SELECT count(*) FROM orders";

async function waitUntilLoaded({ child, output }: RunningProcess, url: string) {
  while (!(await fetch(`${url}/health`).catch(() => undefined))?.ok) {
    assert.equal(child.exitCode ?? child.signalCode, null, `llama-server ended:\n${output.stderr}`);
    await sleep(250);
  }
}

async function checkTurn(modelUrl: string) {
  const server = await startServer({
    env: {
      ASSAY_PROVIDER: "openai-compatible",
      ASSAY_MODEL: "local",
      OPENAI_BASE_URL: `${modelUrl}/v1`,
    },
  });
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

const port = await freePort();
const url = `http://127.0.0.1:${port}`;
const llama = startProcess("llama-server", [
  ...["--host", "127.0.0.1", "--port", String(port), "--offline", "--jinja"],
  ...["--ctx-size", "8192", "--parallel", "1", "--temp", "0", "--n-predict", "1024"],
  ...process.argv.slice(2),
]);
try {
  await waitUntilLoaded(llama, url);
  await checkTurn(url);
} finally {
  llama.child.kill();
  writeFileSync(join(repository, "build/real-model.log"), (await llama.ended).stderr);
}
