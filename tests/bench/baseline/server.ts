/**
 * The usual stack, as small as it can fairly be: the AI SDK's tool loop, pg, and just-bash in
 * place of a hosted sandbox. It has no authentication, store, audit or checks.
 */
import { createAnthropic } from "@ai-sdk/anthropic";
import {
  convertToModelMessages,
  isStepCount,
  pipeUIMessageStreamToResponse,
  streamText,
  tool,
  toUIMessageStream,
  type UIMessage,
} from "ai";
import { Bash } from "just-bash";
import { readdirSync, readFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join, relative } from "node:path";
import { json } from "node:stream/consumers";
import pg from "pg";
import { z } from "zod";

const MAX_ROWS = 1000;
const INSTRUCTIONS = `You are a data analyst. Explore the catalog of YAML files with executeCommand,
query the PostgreSQL database with executeSQL, draw trends with generateChart, and then answer.`;

function readFiles(folder: string): Record<string, string> {
  return Object.fromEntries(
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
      .map((path) => [`/catalog/${relative(folder, path)}`, readFileSync(path, "utf8")]),
  );
}

// One shell serves every chat, and cells stay the text that PostgreSQL sent: both cost least.
const bash = new Bash({ files: readFiles(process.env.CATALOG!), cwd: "/catalog" });
const pool = new pg.Pool({
  connectionString: process.env.DATABASE_URL,
  options: "-c default_transaction_read_only=on -c statement_timeout=5000",
  types: { getTypeParser: () => (text: string) => text },
});
const model = createAnthropic({ baseURL: `${process.env.ANTHROPIC_BASE_URL}/v1` })(
  "claude-sonnet-4-5",
);

const explanation = z.string().describe("What this call is for");
const tools = {
  executeCommand: tool({
    description: "Runs a shell command in the catalog's folder.",
    inputSchema: z.object({ explanation, command: z.string() }),
    async execute({ command }: { command: string }) {
      const { stdout, stderr, exitCode } = await bash.exec(command);
      return { stdout, stderr, exitCode };
    },
  }),
  executeSQL: tool({
    description: `Runs one SELECT, and returns up to ${MAX_ROWS} rows.`,
    inputSchema: z.object({ explanation, sql: z.string() }),
    async execute({ sql }: { sql: string }) {
      const { rows } = await pool.query(sql);
      return { rows: rows.slice(0, MAX_ROWS) };
    },
  }),
  generateChart: tool({
    description: "Draws the latest result.",
    inputSchema: z.object({
      explanation,
      chartType: z.enum(["line", "bar", "pie"]),
      title: z.string(),
      x: z.string(),
      y: z.array(z.string()),
    }),
    execute: (chart: object) => chart,
  }),
};

async function chat(request: IncomingMessage, response: ServerResponse) {
  const { messages } = (await json(request)) as { messages: UIMessage[] };
  const { stream } = streamText({
    model,
    instructions: INSTRUCTIONS,
    messages: await convertToModelMessages(messages),
    tools,
    stopWhen: isStepCount(15),
  });
  await pipeUIMessageStreamToResponse({ response, stream: toUIMessageStream({ stream, tools }) });
}

const server = createServer((request, response) => {
  if (request.url === "/api/chat") chat(request, response).catch(console.error);
  else response.end("ok");
});
server.listen(0, "127.0.0.1", () => {
  console.log(`Listening on http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});
