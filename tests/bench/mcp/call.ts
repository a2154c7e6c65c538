/** One timed tool call, whose every cell is checked. */
import assert from "node:assert/strict";
import { Agent, request } from "node:http";
import type { Json } from "../../support/json.ts";
import type { Cell, Query } from "./engines.ts";
import type { McpServer } from "./servers.ts";

const agent = new Agent({ keepAlive: true });

/** The time runs until the reply's last byte. */
function post(server: McpServer, body: string): Promise<{ chunks: Buffer[]; latency: number }> {
  const headers = {
    authorization: `Bearer ${server.token}`,
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    "mcp-protocol-version": "2025-11-25",
  };
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    const sending = request(server.url, { method: "POST", headers, agent }, (reply) => {
      reply.on("data", (chunk: Buffer) => chunks.push(chunk));
      reply.on("end", () => resolve({ chunks, latency: performance.now() - started }));
    });
    const started = performance.now();
    sending.on("error", reject).end(body);
  });
}

function understand(value: string | number | null, expected: Cell): Cell {
  if (value === null) return null;
  if (expected instanceof Date) return new Date(`${String(value).slice(0, 19)}Z`);
  return typeof expected === "number" ? Number(value) : value;
}

function checkRows(rows: Json[], query: Query) {
  const cells = rows.map((row, index) =>
    Object.values<Json>(row).map((value, column) => understand(value, query.rows[index][column])),
  );
  assert.deepEqual(cells, query.rows);
}

/** Each call of the function gives its latency in milliseconds. */
export function prepareCall(server: McpServer, query: Query): () => Promise<number> {
  const params = { name: server.tool, arguments: { sql: query.sql } };
  let checked = "";
  let lastId = 0;

  return async () => {
    const id = ++lastId;
    const body = JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params });
    const { chunks, latency } = await post(server, body);

    const text = Buffer.concat(chunks).toString();
    // A reply in an event stream has a line or two before its JSON.
    const reply = JSON.parse(text.slice(text.indexOf("{")));
    assert.ok(reply.id === id && reply.result && !reply.result.isError, text);
    const rows = server.rowsOf(reply.result);
    const spelt = JSON.stringify(rows);
    if (spelt !== checked) checkRows(rows, query);
    checked = spelt;
    return latency;
  };
}
