/** GET /api/setup */
import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { makeUser } from "../support/accounts.ts";
import type { Server } from "../support/assay.ts";
import { testDatabase, testModel, testServer } from "../support/fixtures.ts";
import type { Json } from "../support/json.ts";
import { openSocket } from "../support/socket.ts";

async function statusesOf(server: Server): Promise<Record<string, string>> {
  const { checks } = (await server.get("/api/setup")).body;
  return Object.fromEntries(checks.map(({ name, status }: Json) => [name, status]));
}

test("the demo lacks a database, a model and an administrator", async () => {
  expect(await statusesOf(await testServer())).toMatchObject({
    database: "warning",
    model: "warning",
    administrator: "warning",
  });
});

test("with all three, it warns of a database account that can write", async () => {
  const database = await testDatabase({ sql: "CREATE TABLE orders (id int)" });
  const model = await testModel();
  const server = await testServer({ env: { ...model.env, DATABASE_URL: database.url } });
  await makeUser(server, { role: "administrator" });

  await expect
    .poll(() => statusesOf(server))
    .toMatchObject({ database: "ok", role: "warning", model: "ok", administrator: "ok" });
});

test("clients may leave while a silent database is being tested", async () => {
  const held: Socket[] = [];
  const silent = createServer((socket) => held.push(socket.on("error", () => {})));
  onTestFinished(() => void silent.close());
  await once(silent.listen(0, "127.0.0.1"), "listening");
  const { port } = silent.address() as AddressInfo;
  const server = await testServer({
    env: { DATABASE_URL: `postgres://me:hunter2@127.0.0.1:${port}/shop` },
  });

  for (let client = 0; client < 5; client++) {
    const { socket } = await openSocket(server.port);
    socket.write(
      `GET /api/setup HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer ${server.token}\r\n\r\n`,
    );
    await server.fetch("/healthz");
    socket.destroy();
  }
  silent.close();
  for (const socket of held) socket.destroy();

  await expect.poll(() => statusesOf(server)).toMatchObject({ database: "failed" });
  expect(JSON.stringify((await server.get("/api/setup")).body)).not.toContain("hunter2");
});
