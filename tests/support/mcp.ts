/** Assay's MCP server, reached through the official clients or message by message. */
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as FirstClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as FirstStdioTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as FirstHttpTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { onTestFinished } from "vitest";
import { readJson, type Server } from "./assay.ts";
import { testFolder } from "./fixtures.ts";
import type { Json } from "./json.ts";
import { binary } from "./paths.ts";
import type { Environment } from "./process.ts";

const IDENTITY = { name: "assay-tests", version: "1" };

/** `sdk` is the first package. Its successor speaks either generation of the protocol. */
export const clientKinds = ["sdk", "handshake", "modern"] as const;
export type ClientKind = (typeof clientKinds)[number];

async function connect(kind: ClientKind, transport: Json): Promise<Json> {
  const client =
    kind === "sdk"
      ? new FirstClient(IDENTITY)
      : new Client(IDENTITY, kind === "modern" ? { versionNegotiation: { mode: "auto" } } : {});
  onTestFinished(() => client.close());
  await client.connect(transport);
  // From now on the client checks each result against its tool's output schema.
  await client.listTools();
  return client;
}

export function overHttp(server: Pick<Server, "url" | "headers">, kind: ClientKind, query = "") {
  const Transport = kind === "sdk" ? FirstHttpTransport : StreamableHTTPClientTransport;
  const url = new URL(`${server.url}/mcp${query}`);
  return connect(kind, new Transport(url, { requestInit: { headers: server.headers } }));
}

export function overStdio(kind: ClientKind, env: Environment = {}, args: string[] = []) {
  const Transport = kind === "sdk" ? FirstStdioTransport : StdioClientTransport;
  const home = env.HOME ?? testFolder();
  const settings = { HOME: home, ...env } as Record<string, string>;
  return connect(
    kind,
    new Transport({ command: binary, args: ["mcp", ...args], env: settings, cwd: home }),
  );
}

export function call(client: Json, name: string, input: object): Promise<Json> {
  return client.callTool({ name, arguments: input });
}

export async function toolNames(client: Json): Promise<string[]> {
  return (await client.listTools()).tools.map((tool: Json) => tool.name);
}

export function rpc(id: number | string, method: string, params?: object) {
  return { jsonrpc: "2.0", id, method, params };
}

export function sqlRequest(id: number | string, sql: string) {
  return rpc(id, "tools/call", { name: "executeSQL", arguments: { sql } });
}

export async function postMessage(server: Server, message: unknown, init: RequestInit = {}) {
  const body = typeof message === "string" ? message : JSON.stringify(message);
  return readJson(await server.fetch("/mcp", { method: "POST", body, ...init }));
}
