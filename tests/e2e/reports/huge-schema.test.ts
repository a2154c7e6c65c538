import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { sqliteDatabase, workplace } from "../../support/curate.ts";
import { runAssay } from "../../support/assay.ts";
import { testFolder, testModel, testServer } from "../../support/fixtures.ts";
import { postMessage, rpc } from "../../support/mcp.ts";
import { commandCall } from "../../support/model.ts";
import { testMysqlDatabase } from "../../support/mysql.ts";
import { createDatabase, type Database } from "../../support/postgres.ts";
import { serveDbhub } from "../../support/remote/servers.ts";
import { times } from "./engines.ts";

const TABLES = 2000;
const CONTEXT_TOKENS = 32_000;
const BYTES_PER_TOKEN = 3;
const TOKEN = "remote-token";
const COMMAND = "grep -r id .";

/** A transaction holds a lock for each table that it makes, so PostgreSQL's are short. */
const schema = (ending = "") =>
  times(TABLES / 100, (batch) => {
    const tables = times(
      100,
      (n) => `CREATE TABLE ledger_${batch}_${n} (id int, paid int, valid date) ${ending};`,
    );
    return `BEGIN; ${tables.join("")} COMMIT;`;
  }).join("\n");

let postgres: Database;
beforeAll(async () => {
  postgres = await createDatabase({ sql: schema() });
});
afterAll(() => postgres.drop());

const CREATORS = {
  postgres: () => postgres.url,
  async remote() {
    const remote = await serveDbhub(postgres.url, testFolder(), TOKEN);
    onTestFinished(remote.stop);
    return remote.url;
  },
  sqlite: async () => (await sqliteDatabase(schema())).readerUrl,
  mariadb: async () => (await testMysqlDatabase({ sql: schema("ENGINE = MEMORY") })).url,
};

describe("Huge schema overflows the prompt", () => {
  test.each(Object.entries(CREATORS))("%s: the model, MCP and assay sh", async (_, create) => {
    const place = workplace(await create());
    place.env.ASSAY_MCP_TOKEN = TOKEN;
    await place.succeed("init");
    const model = await testModel();
    const env = { ...place.env, ...model.env, ASSAY_CONTEXT_TOKENS: String(CONTEXT_TOKENS) };
    const server = await testServer({ env });
    const grep = { calls: [commandCall(COMMAND)] };
    model.enqueue(...times(12, () => grep), { text: "Done." });

    const { body } = await server.post("/api/ask", { question: "What is paid in ledger_7_42?" });
    const request = rpc(1, "tools/call", {
      name: "executeCommand",
      arguments: { command: COMMAND },
    });
    const overMcp = (await postMessage(server, request)).body.result;
    const whole = (await runAssay(["sh", COMMAND], { env })).stdout;

    expect(body.answer).toBe("Done.");
    expect(model.requests[0].question).toContain("Table ledger_7_42");
    expect(Math.max(...model.requests.map(({ raw }) => raw.length))).toBeLessThan(
      CONTEXT_TOKENS * BYTES_PER_TOKEN,
    );
    expect(whole.match(/ledger.*name: (id|paid|valid)$/gm)).toHaveLength(3 * TABLES);
    const total = `of ${whole.length} (${whole.split("\n").length - 1} lines in all)`;
    expect(model.requests[1].results[0]).toContain(total);
    expect(overMcp.structuredContent.truncated).toBe(true);
    expect(overMcp.content[0].text).toContain(total);
  });
});
