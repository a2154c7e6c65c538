/** What MCP's two transports do with messages that no official client sends, and when cut off. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { runAssay } from "../support/assay.ts";
import { testFolder, testModel, testServer } from "../support/fixtures.ts";
import type { Json } from "../support/json.ts";
import { postMessage, rpc, sqlRequest } from "../support/mcp.ts";
import { binary } from "../support/paths.ts";
import { type Environment, runProcess } from "../support/process.ts";
import { ENDLESS_SQL, useShop } from "../support/shop.ts";
import { openSocket, statusesIn } from "../support/socket.ts";

const shop = useShop();
const ASK = rpc(1, "tools/call", { name: "ask", arguments: { question: "Well?", chatId: "c" } });

const cancellation = (requestId: number | string) => ({
  jsonrpc: "2.0",
  method: "notifications/cancelled",
  params: { requestId },
});
const asLines = (messages: object[]) => messages.map((one) => `${JSON.stringify(one)}\n`).join("");
const repliesIn = (text: string): Json[] =>
  text.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));

describe("over HTTP", () => {
  test("each message gets its own status and error", async () => {
    const server = await testServer();
    const outcome = async (message: unknown, headers = {}) => {
      const { status, body } = await postMessage(server, message, { headers });
      return [status, body?.error?.code];
    };

    const first = await postMessage(server, sqlRequest(2 ** 53 - 1, "SELECT 1"));
    const batch = await postMessage(server, [rpc("a", "ping"), cancellation(9), 7]);

    expect(first.body.id).toBe(2 ** 53 - 1);
    expect(first.body.result.structuredContent.rows).toEqual([["1"]]);
    expect(batch.body).toMatchObject([{ id: "a", result: {} }, { error: { code: -32600 } }]);
    expect(await outcome(cancellation(1))).toEqual([202, undefined]);
    expect(await outcome("{")).toEqual([400, -32700]);
    expect(await outcome("[".repeat(100_000))).toEqual([400, -32700]);
    expect(await outcome([])).toEqual([400, -32600]);
    expect(await outcome(rpc(2 ** 60, "ping"))).toEqual([400, -32600]);
    expect(await outcome({ ...rpc(1, "ping"), params: null })).toEqual([200, undefined]);
    expect(await outcome(rpc(1, "nothing"))).toEqual([200, -32601]);
    expect(await outcome(rpc(1, "tools/call"))).toEqual([200, -32602]);
    expect(await outcome(rpc(1, "ping"), { "mcp-protocol-version": "1" })).toEqual([400, -32022]);
    expect(await outcome(rpc(1, "ping"), { authorization: "" })).toEqual([401, "unauthorized"]);
    expect((await server.fetch("/mcp")).status).toBe(405);
    expect((await server.post("/mcp?source=other", rpc(1, "ping"))).status).toBe(404);
  });

  test("only its own site may call it", async () => {
    const server = await testServer({ env: { ASSAY_PUBLIC_URL: "https://assay.example/" } });
    const own = `localhost:${server.port}`;
    const body = JSON.stringify(rpc(1, "ping"));
    async function statusFor(host: string, origin?: string, token = server.token) {
      const { socket, closed } = await openSocket(server.port);
      socket.write(
        `POST /mcp HTTP/1.1\r\nHost: ${host}\r\n${origin ? `Origin: ${origin}\r\n` : ""}` +
          `Authorization: Bearer ${token}\r\nConnection: close\r\n` +
          `Content-Length: ${body.length}\r\n\r\n${body}`,
      );
      return statusesIn(await closed)[0];
    }

    expect(await statusFor(own, `http://${own}`)).toBe(200);
    expect(await statusFor(`[::1]:${server.port}`)).toBe(200);
    expect(await statusFor("assay.example")).toBe(200);
    expect(await statusFor(own, "https://assay.example")).toBe(200);
    expect(await statusFor(own, "https://other.example")).toBe(403);
    expect(await statusFor(own, "https://other.example", "")).toBe(403);
    expect(await statusFor(own, "http://localhost:1")).toBe(403);
    expect(await statusFor(own, "null")).toBe(403);
    expect(await statusFor("other.example", "http://other.example")).toBe(403);
    expect(await statusFor("127.0.0.1.other.example")).toBe(403);
  });

  test("an id that two clients share cancels neither, but leaving cancels one's own", async () => {
    const server = await testServer({ env: shop.env() });
    const leaving = new AbortController();
    const endless = sqlRequest(1, ENDLESS_SQL);
    const staying = postMessage(server, endless);
    postMessage(server, endless, { signal: leaving.signal }).catch(() => {});
    await shop.expectLongQueries(2);

    await postMessage(server, cancellation(1));
    leaving.abort();
    await shop.expectLongQueries(1);
    await expect
      .poll(async () => {
        await postMessage(server, cancellation(1));
        return Promise.race([staying, Promise.resolve()]);
      })
      .toMatchObject({ body: { result: { isError: true } } });
    await shop.expectLongQueries(0);
  });

  test("shutting down stores a running question as stopped", async () => {
    const home = testFolder();
    const { model, server, settings } = await shop.start({
      home,
      env: { ASSAY_SHUTDOWN_GRACE_MS: "0" },
    });
    model.enqueue({ text: "Let me", ending: "hang" });
    const running = [ASK, sqlRequest(2, ENDLESS_SQL)].map((one) => postMessage(server, one));
    const ended = Promise.allSettled(running);
    await shop.expectLongQueries(1);
    await expect.poll(() => model.requests).toHaveLength(1);

    await server.stop();

    await ended;
    await shop.expectLongQueries(0);
    const chat = await (await testServer({ home, env: settings })).get("/api/chats/c");
    expect(chat.body.messages[1].metadata.status).toBe("stopped");
  });
});

describe("on standard input and output", () => {
  function startSession(env: Environment) {
    const home = testFolder();
    const child = spawn(binary, ["mcp"], { cwd: home, env: { HOME: home, ...env } });
    onTestFinished(() => void child.kill("SIGKILL"));
    let output = "";
    child.stdout.setEncoding("utf8").on("data", (text: string) => (output += text));
    return {
      child,
      send: (...messages: object[]) => child.stdin.write(asLines(messages)),
      replies: () => repliesIn(output.slice(0, output.lastIndexOf("\n") + 1)),
      status: once(child, "close").then(([status]) => status),
    };
  }

  test.each([
    ["files", '"$0" mcp <in >out'],
    ["pipes", 'cat in | "$0" mcp | cat >out'],
    ["a terminal", `script -qec "'$0' mcp" /dev/null <in | tr -d '\\r' | grep '"result"' >out`],
  ])("with %s, it answers everything before it exits", async (kind, line) => {
    const count = kind === "a terminal" ? 1 : 150;
    const requests = Array.from({ length: count }, (_, id) => sqlRequest(id, `SELECT ${id}`));
    const home = testFolder({ in: asLines(requests) });
    const env = { HOME: home, PATH: "/usr/bin:/bin" };

    const ran = await runProcess("bash", ["-o", "pipefail", "-c", line, binary], {
      cwd: home,
      env,
    });

    expect(ran).toMatchObject({ status: 0, stderr: "" });
    const replies = repliesIn(readFileSync(join(home, "out"), "utf8"));
    expect(replies).toHaveLength(count);
    for (const { id, result } of replies)
      expect(result.structuredContent.rows).toEqual([[`${id}`]]);
  });

  test("a mark, CRLF, rubbish and an overlong line spoil no other line", async () => {
    const ping = (id: number) => JSON.stringify(rpc(id, "ping"));
    const input = `\uFEFF${ping(1)}\r\n\r\nrubbish\n${"x".repeat(3 * 2 ** 20)}\n${ping(2)}`;

    const { status, stdout } = await runAssay(["mcp"], { input });

    expect(status).toBe(0);
    const outcomes = repliesIn(stdout).map(({ id, error }) => id ?? error.code);
    expect(outcomes.toSorted((a, b) => a - b)).toEqual([-32700, -32600, 1, 2]);
  });

  test("a slow call holds up no other, and gets no reply once cancelled", async () => {
    const session = startSession(shop.env());
    session.send(sqlRequest("slow", ENDLESS_SQL), sqlRequest("quick", "SELECT 1"));
    await expect.poll(session.replies).toHaveLength(1);

    session.send(cancellation("slow"), sqlRequest("brief", ENDLESS_SQL), cancellation("brief"));
    session.child.stdin.end();

    expect(await session.status).toBe(0);
    expect(session.replies().map((reply) => reply.id)).toEqual(["quick"]);
  });

  test.each(["a signal", "the client's leaving"])("%s ends what is running", async (cause) => {
    const model = await testModel();
    model.enqueue({ text: "Let me", ending: "hang" });
    const session = startSession({ ...shop.env(), ...model.env });
    session.send(ASK, sqlRequest(2, ENDLESS_SQL));
    await shop.expectLongQueries(1);
    await expect.poll(() => model.requests).toHaveLength(1);

    if (cause === "a signal") session.child.kill("SIGTERM");
    else session.child.stdout.destroy();

    expect(await session.status).toBe(0);
    await shop.expectLongQueries(0);
    await expect.poll(() => model.requests[0].abandoned).toBe(true);
  });
});
