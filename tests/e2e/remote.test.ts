/** Remote sources built on the official SDKs, and servers that misbehave. */
import { readFileSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { connect as connectTcp } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { createServer as createTlsServer } from "node:tls";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { runAssay } from "../support/assay.ts";
import { testFolder, testServer } from "../support/fixtures.ts";
import type { Json } from "../support/json.ts";
import { listenOnLoopback } from "../support/ports.ts";
import { type Environment, runProcess } from "../support/process.ts";
import {
  type Remote,
  serveHttp,
  serveSessions,
  serveStateless,
} from "../support/remote/servers.ts";
import { querying, SHOP } from "../support/remote/shop.ts";
import { jsonResult, tableTools, textResult } from "../support/remote/tools.ts";

const TOKEN = "remote-secret-token";

async function connect(remote: Remote, env: Environment = {}) {
  onTestFinished(remote.stop);
  const server = await testServer({ env: { DATABASE_URL: remote.url, ...env } });
  return { server, ...querying(server) };
}

describe.each([
  ["stateless", serveStateless],
  ["sessions", serveSessions],
])("tools like MongrelDB's, %s", (_, serve) => {
  test("work with no settings, and are sent only what passed the guard", async () => {
    const { tools, statements, database } = tableTools(SHOP);
    const query = await connect(await serve(tools));
    expect(await query.rows("SELECT serial, note, id, id FROM orders WHERE id = 1")).toEqual([
      ["9007199254740993", null, "1", "1"],
    ]);
    expect((await query.rows("SELECT * FROM orders"))[0]).toHaveLength(5);

    database.exec("ALTER TABLE orders ADD api_key text; CREATE TABLE later (id integer)");
    statements.length = 0;
    for (const sql of ["SELECT * FROM orders", "SELECT id FROM later", "DELETE FROM orders"])
      expect(await query.failure(sql)).toMatch(/^refused/);
    expect(statements).toEqual([]);
  });

  test("are told to drop a query that runs out of time", async () => {
    const { tools, abandoned } = tableTools(SHOP);
    const query = await connect(await serve(tools), { ASSAY_QUERY_TIMEOUT_MS: "1000" });
    expect(await query.failure("SELECT 1 AS endless")).toMatch(/^timeout.*1000 ms/);
    await expect.poll(() => abandoned.count, { timeout: 10_000 }).toBe(1);
  });
});

test("a forgotten session is renewed, and every session is ended", async () => {
  const remote = await serveSessions(tableTools(SHOP).tools);
  const query = await connect(remote);
  await query.rows("SELECT 1");
  remote.sessions.clear();
  expect(await query.rows("SELECT count(*) FROM users")).toEqual([["2"]]);
  expect(remote.sessions.size).toBeGreaterThan(0);
  await query.server.stop();
  expect(remote.sessions.size).toBe(0);
});

test("the catalog has the keys that the tools tell", async () => {
  const remote = await serveStateless(tableTools(SHOP).tools);
  onTestFinished(remote.stop);
  const home = testFolder();
  await runAssay(["catalog", "init"], { env: { DATABASE_URL: remote.url }, home });
  const read = (path: string) => readFileSync(join(home, "semantic-catalog", path), "utf8");
  expect(read("tables/orders.yaml")).toMatch(/primary/);
  expect(read("relationships/joins.yaml")).toMatch(/user_id/);
  expect(read("relationships/joins.yaml")).not.toMatch(/inferred: true/);
});

test("a tool that cannot be told is named in the settings, and may want a header", async () => {
  const { tools } = tableTools(SHOP);
  const execute = tools.pop()!;
  tools.push({
    name: "fragen",
    input: { text: z.string().meta({ "x-mcp-header": "Text" }) },
    run: ({ text }, signal) => execute.run({ sql: text }, signal),
  });
  const remote = await serveStateless(tools);
  expect(await (await connect(remote)).failure("SELECT 1")).toMatch(/ASSAY_MCP_QUERY_TOOL.*fragen/);
  const query = await connect(remote, { ASSAY_MCP_QUERY_TOOL: "fragen" });
  expect(await query.rows("SELECT id FROM users WHERE name = 'Zoë'")).toEqual([["1"]]);
});

test("a source entered at run time needs an allowed host, and gets its own token", async () => {
  const remote = await serveStateless(tableTools(SHOP).tools);
  const cwd = testFolder();
  const certify = "req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=localhost";
  await runProcess("openssl", certify.split(" "), { cwd });
  const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(cwd, name)));
  let received = "";
  const front = createTlsServer({ key, cert }, (socket) => {
    const back = connectTcp(Number(new URL(remote.url).port), "127.0.0.1").on("error", () => {});
    socket.on("data", (bytes: Buffer) => (received += bytes.toString())).on("error", () => {});
    socket.pipe(back).pipe(socket);
  });
  const url = `mcp+https://localhost:${await listenOnLoopback(front)}/mcp`;
  onTestFinished(() => void front.close());
  const env = { ASSAY_MCP_TOKEN: TOKEN, SSL_CERT_FILE: join(cwd, "cert") };

  const { server: strict } = await connect(remote, env);
  expect(JSON.stringify((await strict.post("/api/connections/test", { url })).body)).toContain(
    "loopback",
  );
  expect(received).toBe("");
  expect(JSON.stringify((await strict.get("/api/status")).body)).toContain(
    "rest on the remote server",
  );

  const { server } = await connect(remote, { ...env, ASSAY_ALLOWED_HOSTS: "localhost" });
  const tried = await server.post("/api/connections/test", { url, token: "entered-token" });
  expect(JSON.stringify(tried.body)).toContain("behind MCP");
  expect(received).toContain("Bearer entered-token");
  expect(received).not.toContain(TOKEN);
});

type Script = (message: Json, response: ServerResponse) => unknown;

/** Well-behaved, with one tool to a page, wherever the script gives undefined. */
async function connectScripted(env: Environment = {}) {
  const { tools } = tableTools(SHOP);
  const state: { script: Script } = { script: () => undefined };

  async function answer({ method, params }: Json) {
    if (method === "server/discover") return { supportedVersions: ["2026-07-28"] };
    if (method === "tools/call") {
      const { run } = tools.find(({ name }) => name === params.name)!;
      return run(params.arguments, new AbortController().signal);
    }
    const page = Number(params.cursor ?? 0);
    const { name, input } = tools[page];
    return {
      tools: [{ name, inputSchema: z.toJSONSchema(z.object(input)) }],
      nextCursor: page + 1 < tools.length ? String(page + 1) : undefined,
    };
  }

  const remote = await serveHttp((request, response) => {
    void json(request).then(async (message: Json) => {
      const scripted = state.script(message, response);
      if (scripted === response) return;
      const result = scripted ?? (await answer(message).catch(() => textResult("no", true)));
      response.end(JSON.stringify({ jsonrpc: "2.0", id: message.id, result }));
    });
  });
  const query = await connect(remote, { ASSAY_MCP_TOKEN: TOKEN, ...env });
  await query.rows("SELECT 1");
  /** Has the statement that names "marked" answered by `reply`. */
  const onQuery = (reply: (response: ServerResponse) => unknown) => {
    state.script = ({ params }, response) =>
      params.arguments?.sql?.includes("marked") ? reply(response) : undefined;
  };
  return { ...query, state, onQuery };
}

function pour(response: ServerResponse, type: string, chunk: string) {
  const fill = () => {
    while (response.write(chunk));
  };
  response.writeHead(200, { "content-type": type }).on("drain", fill);
  fill();
  return response;
}

const MARKED = "SELECT 1 AS marked, 2 AS other";

test("rows are read in the forms that servers send them in", async () => {
  const query = await connectScripted({ ASSAY_MAX_RESULT_BYTES: "60" });
  const exact = '[{"other": 1E+400, "marked": -19.900000000000000000010}]';
  const blocks = ['{"marked": true}', '{"marked": {"a": [1]}}'].map((text) => ({
    type: "text",
    text,
  }));
  const forms: [unknown, unknown][] = [
    [textResult(exact), [["-19.900000000000000000010", "1E+400"]]],
    [{ content: [], structuredContent: { result: '[{"other": 2}]' } }, [[null, "2"]]],
    [jsonResult({ fields: [{ name: "a" }, { name: "a" }], data: [[1, "x"]] }), [["1", "x"]]],
    [
      { content: blocks },
      [
        ["true", null],
        ['{"a":[1]}', null],
      ],
    ],
    [{ content: [] }, []],
  ];
  for (const [form, rows] of forms) {
    query.onQuery(() => form);
    expect(await query.rows(MARKED)).toEqual(rows);
  }

  const row = { marked: "x".repeat(40), other: 1 };
  query.onQuery(() => jsonResult({ rows: [row], truncated: true }));
  expect((await query.result(MARKED)).warnings[0].message).toContain("the remote server sets");
  query.onQuery(() => jsonResult([row, row]));
  expect(await query.result(MARKED)).toMatchObject({ rows: { length: 1 }, truncated: true });
});

test("rubbish and huge replies give a clear error, and the next query works", async () => {
  const query = await connectScripted({ ASSAY_QUERY_TIMEOUT_MS: "60000" });
  const faults: [(response: ServerResponse) => unknown, RegExp][] = [
    [(response) => response.writeHead(502).end("<html>"), /other than an MCP reply \(HTTP 502/],
    [(response) => response.end(Buffer.from([0xff, 0, 0x7b])), /other than an MCP reply/],
    [(response) => response.end("[".repeat(100_000)), /other than an MCP reply/],
    [(response) => response.end('{"id": 0, "result": {"content": []}}'), /other than an MCP/],
    [(response) => response.writeHead(307, { location: "/mcp" }).end(), /does not follow/],
    [(response) => response.destroy(), /connection .* was lost/],
    [(response) => pour(response, "application/json", " ".repeat(65536)), /^too_large/],
    [(response) => pour(response, "text/event-stream", `:${"x".repeat(65536)}\n`), /^too_large/],
    [() => textResult(`[${"0,".repeat(2_000_001)}0]`), /^too_large/],
    [() => jsonResult([{ n: 2 }]), /name of its own/],
    [() => ({}), /cannot read/],
    [() => textResult("| marked |\n| 1 |"), /cannot read/],
    [() => jsonResult([1, 2]), /cannot read/],
    [() => jsonResult({ columns: ["a", "b"], rows: [[1, 2], [3]] }), /cannot read/],
    [() => ({ resultType: "input_required" }), /asks for input/],
    [() => textResult(`bad header: Bearer ${TOKEN}`, true), /bad header: Bearer \*+ $/],
  ];
  for (const [reply, expected] of faults) {
    query.onQuery(reply);
    expect(await query.failure(MARKED)).toMatch(expected);
    expect(await query.rows("SELECT 1")).toEqual([["1"]]);
  }
  expect(JSON.stringify(query.server.output)).not.toContain(TOKEN);
});

test("long messages are read in their order, as JSON and as events", async () => {
  const query = await connectScripted();
  const long = "x".repeat(300_000);
  const result = jsonResult([{ marked: long, other: 2 }]);
  query.onQuery(() => result);
  expect(await query.rows(MARKED)).toEqual([[long, "2"]]);

  for (const ending of ["end", "write"] as const) {
    query.state.script = ({ id, params }, response) => {
      if (!params.arguments?.sql?.includes("marked")) return undefined;
      const events = [{ method: "log", params: { long } }, { method: "progress" }, { id, result }];
      response.writeHead(200, { "content-type": "text/event-stream" });
      response[ending](events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
      return response;
    };
    expect(await query.rows(MARKED)).toEqual([[long, "2"]]);
  }
});

test("a server that hangs while its tables are described runs out of time", async () => {
  const { tools } = tableTools(SHOP);
  tools.find(({ name }) => name === "describe_table")!.run = () => new Promise(() => {});
  const query = await connect(await serveStateless(tools), { ASSAY_QUERY_TIMEOUT_MS: "500" });
  expect(await query.failure("SELECT 1")).toMatch(/^timeout.*2000 ms/);
});

test("a server that chatters without answering runs out of time", async () => {
  const query = await connectScripted({ ASSAY_QUERY_TIMEOUT_MS: "500" });
  query.onQuery((response) => {
    const chatter = setInterval(() => response.write('data: {"method": "progress"}\n\n'), 10);
    response.on("close", () => clearInterval(chatter));
    return response.writeHead(200, { "content-type": "text/event-stream" });
  });
  expect(await query.failure(MARKED)).toMatch(/^timeout.*500 ms/);
});

test("where a table's columns cannot be known, nothing is sent", async () => {
  const query = await connectScripted();
  const described: [unknown, RegExp][] = [
    [textResult("down", true), /^unavailable.*describe_table failed: down/],
    [jsonResult({ columns: [] }), /describes no table "users"/],
    [jsonResult({ columns: [{ name: "id" }], truncated: true }), /only part of its list/],
  ];
  for (const [reply, expected] of described) {
    query.state.script = ({ params }) => (params.name === "describe_table" ? reply : undefined);
    expect(await query.failure("SELECT * FROM users")).toMatch(expected);
  }

  query.state.script = ({ method }) =>
    method === "tools/list" ? { tools: [], nextCursor: "again" } : undefined;
  expect(await query.failure("SELECT id FROM users")).toMatch(/100 pages/);
});
