/** Chats that are too long to send at once. */
import { expect, test } from "vitest";
import { partsOf, storedMessages } from "../support/chat.ts";
import { testModel, testServer } from "../support/fixtures.ts";
import { sqlCall } from "../support/model.ts";

const TURNS = 12;
const CELL_BYTES = 600_000;

test("a chat of megabytes is read whole, outlasts readers who leave, and gives up any result", async () => {
  const model = await testModel();
  const server = await testServer({ env: model.env });
  for (let turn = 1; turn <= TURNS; turn++) {
    const sql = `SELECT ${turn} AS turn, hex(zeroblob(${CELL_BYTES / 2})) AS filler`;
    model.enqueue({ calls: [sqlCall(sql)] }, { text: "Done." });
    await server.post("/api/ask", { question: `Question ${turn}`, chatId: "long" });
  }

  const left = await server.fetch("/api/chats/long");
  await left.body!.cancel();
  const messages = await storedMessages(server, "long");
  const rows = messages
    .flatMap((message) => partsOf(message, "tool-executeSQL"))
    .map(({ output }) => [output.rows[0][0], output.rows[0][1].length]);
  expect(messages).toHaveLength(2 * TURNS);
  expect(rows).toEqual(Array.from({ length: TURNS }, (_, i) => [String(i + 1), CELL_BYTES]));

  const exported = (resultId: string) =>
    server.fetch("/api/export", {
      method: "POST",
      body: JSON.stringify({ format: "csv", chatId: "long", resultId }),
    });
  for (const turn of [1, 11])
    expect((await (await exported(`r${turn}`)).text()).split("\r\n")[1]).toMatch(
      new RegExp(`^${turn},0`),
    );
  for (const absent of ["r13", "r%", "x1"]) expect((await exported(absent)).status).toBe(404);
});
