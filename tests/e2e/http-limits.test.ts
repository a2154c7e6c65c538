/** What one client, known or not, can make the server hold. */
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import { makeUser } from "../support/accounts.ts";
import { readJson, type Server } from "../support/assay.ts";
import { chatRequest } from "../support/chat.ts";
import { testModel, testServer } from "../support/fixtures.ts";
import { openSocket, statusesIn } from "../support/socket.ts";

const MIB = 1 << 20;

function head(caller: Server, line: string, length: number): string {
  return `${line} HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer ${caller.token}\r\nContent-Length: ${length}\r\n`;
}

/** A request that the server has admitted, and whose body is yet to be sent. */
async function beginUpload(caller: Server, path: string, length: number) {
  const upload = await openSocket(caller.port);
  upload.socket.write(
    `${head(caller, `POST ${path}`, length)}Expect: 100-continue\r\nConnection: close\r\n\r\n`,
  );
  await once(upload.socket, "data");
  return upload;
}

test("strangers who say nothing, or say it slowly, give way to users", async () => {
  const server = await testServer();
  execFileSync("prlimit", [`--pid=${server.pid}`, "--nofile=164"]);
  const sql = '{"sql": "SELECT 6 * 7"}';
  const upload = await beginUpload(server, "/api/sql", sql.length);

  for (let count = 0; count < 200; count++)
    (await openSocket(server.port)).socket.write(count % 2 ? "GET / HT" : "");

  expect((await server.get("/api/me")).status).toBe(200);
  upload.socket.write(sql);
  expect(await upload.closed).toContain('[["42"]]');
});

test("past 1,024 unfinished requests of strangers, the oldest is dropped", async () => {
  const server = await testServer();
  const begin = () => beginUpload(server, "/api/signin", 2);
  const [oldest, next] = [await begin(), await begin()];

  for (let count = 2; count <= 1024; count++) await begin();

  expect(statusesIn(await oldest.closed)).toEqual([100]);
  next.socket.write("{}");
  expect(statusesIn(await next.closed)).toEqual([100, 400]);
});

test("a user's open requests share 256 MiB, which is no one else's", async () => {
  const server = await testServer();
  const [user, other] = [await makeUser(server), await makeUser(server)];
  const most = Buffer.alloc(32 * MIB - 1, " ");
  const uploads = [];
  for (let count = 0; count < 9; count++) {
    uploads.push(await beginUpload(user, "/api/chat", 32 * MIB));
    uploads[count].socket.write(most);
  }
  const ask = (caller: Server) => caller.post("/api/ask", { question: "Hello" });

  expect(await Promise.race(uploads.map(({ closed }) => closed))).toMatch(/ 429 [^]*256 MiB/);
  expect((await ask(other)).status).toBe(200);
  for (const { socket } of uploads) socket.destroy();
  await expect.poll(async () => (await ask(user)).status).toBe(200);
});

test("a running turn does not keep the chat that was posted with it", async () => {
  const model = await testModel();
  const server = await testServer({ env: model.env });
  model.always({ text: "So far", ending: "hang" });
  const rows = Array<number>(1_500_000).fill(0);

  for (const id of ["a", "b", "c"]) {
    const body = JSON.stringify({ ...chatRequest(id, "Well?"), rows });
    expect((await server.fetch("/api/chat", { method: "POST", body })).status).toBe(200);
  }
});

test("JSON is limited by its values, and commas in text are none", async () => {
  const server = await testServer();
  const post = async (extra: unknown) =>
    readJson(await server.fetch("/api/chat", { method: "POST", body: JSON.stringify({ extra }) }));

  expect(await post(Array<number>(2_000_000).fill(0))).toMatchObject({
    status: 413,
    body: { error: { message: expect.stringContaining("2000000 JSON values") } },
  });
  expect((await post(`"${",".repeat(2_000_000)}`)).status).toBe(400);
});

test("a request may answer no more approvals than a turn can ask for", async () => {
  const server = await testServer();
  const approvals = Array.from({ length: 33 }, (_, id) => ({ id: `a${id}`, approved: true }));

  const { status, body } = await server.post("/api/ask", { chatId: "c", approvals });

  expect([status, body.error.message]).toEqual([413, expect.stringContaining("32 approvals")]);
});

test("a user may run 100 turns at once", async () => {
  const model = await testModel();
  const server = await testServer({ env: { ...model.env, ASSAY_RATE_LIMIT: "100" } });
  const [user, other] = [await makeUser(server), await makeUser(server)];
  model.always({ text: "So far", ending: "hang" });
  const ask = (caller: Server, id: string) =>
    caller.fetch("/api/chat", { method: "POST", body: JSON.stringify(chatRequest(id, "Well?")) });

  const running = await Promise.all(Array.from({ length: 100 }, (_, id) => ask(user, `c${id}`)));

  expect((await readJson(await ask(user, "more"))).body.error.message).toMatch(/100 .* running/);
  expect((await ask(other, "more")).status).toBe(200);
  expect(new Set(running.map(({ status }) => status))).toEqual(new Set([200]));
});

test("a user may run two exports at once, and they end with the user's token", async () => {
  const server = await testServer({ env: { ASSAY_POOL_SIZE: "8" } });
  const user = await makeUser(server, { role: "editor" });
  const other = await makeUser(server, { role: "editor" });
  const sql = `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 200000)
    SELECT i, '${"x".repeat(200)}' FROM n`;
  const start = (caller: Server, statement: string) =>
    caller.fetch("/api/export", {
      method: "POST",
      body: JSON.stringify({ sql: statement, format: "csv" }),
    });
  const unread = [await start(user, sql), await start(user, sql)];

  expect((await readJson(await start(user, "SELECT 1"))).body.error).toMatchObject({
    code: "rate_limited",
    message: expect.stringContaining("2 exports of yours"),
  });
  expect((await start(other, "SELECT 1")).status).toBe(200);
  await server.fetch(`/api/tokens/${user.tokenId}`, { method: "DELETE" });
  for (const download of unread) await expect(download.text()).rejects.toThrow("terminated");
});
