/** MCP servers on loopback: one on each official SDK, and DBHub. */
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { McpServer as HandshakeServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { EmptyResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";
import { repository } from "../paths.ts";
import { freePort, listenOnLoopback } from "../ports.ts";
import { startProcess } from "../process.ts";
import type { Tool } from "./tools.ts";

const IDENTITY = { name: "tables", version: "1" };

export interface Remote {
  /** For DATABASE_URL. */
  url: string;
  stop: () => void;
}

export async function serveHttp(listener: RequestListener): Promise<Remote> {
  const server = createServer(listener);
  const port = await listenOnLoopback(server);
  return {
    url: `mcp+http://127.0.0.1:${port}/mcp`,
    stop: () => server.close().closeAllConnections(),
  };
}

/** Speaks the stateless revision alone, and answers in JSON. */
export function serveStateless(tools: Tool[]): Promise<Remote> {
  const handler = createMcpHandler(
    () => {
      const server = new McpServer(IDENTITY);
      for (const { name, input, run } of tools)
        server.registerTool(name, { inputSchema: z.object(input) }, (values, { mcpReq }) =>
          run(values, mcpReq.signal),
        );
      return server;
    },
    { legacy: "reject" },
  );
  return serveHttp((request, response) => {
    const hungUp = new AbortController();
    response.on("close", () => hungUp.abort());
    buffer(request)
      .then((body) =>
        handler.fetch(
          new Request(`http://${request.headers.host}/mcp`, {
            method: request.method,
            headers: request.headers as Record<string, string>,
            body,
            signal: hungUp.signal,
          }),
        ),
      )
      .then(async (reply) => {
        response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
      })
      .catch(() => response.destroy());
  });
}

/** Keeps sessions, answers in event streams, and pings the client before each tool runs. */
export async function serveSessions(tools: Tool[]) {
  const sessions = new Map<string, StreamableHTTPServerTransport>();

  async function newTransport() {
    const server = new HandshakeServer(IDENTITY);
    const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void sessions.set(id, transport),
      onsessionclosed: (id) => void sessions.delete(id),
    });
    for (const { name, input, run } of tools)
      server.registerTool(name, { inputSchema: input }, async (values, extra) => {
        await extra.sendRequest({ method: "ping" }, EmptyResultSchema);
        return run(values, extra.signal);
      });
    await server.connect(transport);
    return transport;
  }

  const remote = await serveHttp((request, response) => {
    const id = request.headers["mcp-session-id"] as string | undefined;
    Promise.resolve(id ? sessions.get(id) : newTransport())
      .then((transport) =>
        transport ? transport.handleRequest(request, response) : void response.writeHead(404).end(),
      )
      .catch(() => response.destroy());
  });
  return { ...remote, sessions };
}

/** It may write, so whatever stays unwritten is owed to Assay. */
export async function serveDbhub(dsn: string, folder: string, token: string): Promise<Remote> {
  const [config, port] = [join(folder, "dbhub.toml"), await freePort()];
  writeFileSync(config, `[[sources]]\nid = "shop"\ndsn = "${dsn}"\n`);
  const { child, output } = startProcess(
    process.execPath,
    [
      join(repository, "node_modules/@bytebase/dbhub/dist/index.js"),
      ...["--transport=http", `--port=${port}`, `--config=${config}`],
    ],
    { cwd: folder, env: { HOME: folder, DBHUB_HOST: "127.0.0.1", DBHUB_AUTH_TOKEN: token } },
  );
  while (!(await fetch(`http://127.0.0.1:${port}/healthz`).catch(() => undefined))) {
    if (child.exitCode !== null) throw new Error(`DBHub did not start:\n${output.stderr}`);
    await sleep(50);
  }
  return { url: `mcp+http://127.0.0.1:${port}/mcp`, stop: () => child.kill("SIGKILL") };
}
