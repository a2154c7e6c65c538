/** Every way to run a statement, each giving what its user sees in one form. */
import { randomUUID } from "node:crypto";
import { runAssay } from "../../support/assay.ts";
import { openChat, partsOf, say } from "../../support/chat.ts";
import type { Json } from "../../support/json.ts";
import { postMessage, sqlRequest } from "../../support/mcp.ts";
import { sqlCall } from "../../support/model.ts";
import { readXlsx } from "../../support/sheets.ts";
import type { Script, Site } from "./site.ts";

export interface Seen {
  columns?: string[];
  /** Of a long result, maybe only the first. */
  rows?: unknown[][];
  count?: number;
  cut?: boolean;
  error?: string;
  /** All that was sent. */
  text: string;
}

export interface Interface {
  name: string;
  /** A file has no place for remarks, and one in full is not cut. An answer holds no failed call. */
  form: "result" | "text" | "answer" | "file" | "file in full";
  see: (site: Site, sql: string) => Promise<Seen>;
}

const CUT = /cut at the limit of \d+ rows|truncated to its first \d+ rows/i;

function fromResult({ columns, rows, truncated }: Json, whole: unknown): Seen {
  const names = columns.map(({ name }: Json) => name);
  return { columns: names, rows, count: rows.length, cut: truncated, text: JSON.stringify(whole) };
}

function fromFailure(error: string, whole: unknown = error): Seen {
  return { error, text: JSON.stringify(whole) };
}

function fromProblem(body: Json): Seen {
  const { message, position, hint = "" } = body.error;
  return fromFailure(`${message}${position ? ` (at character ${position})` : ""} ${hint}`, body);
}

/** What the model is sent: "r1: 2 rows", a heading, and the rows, with | between cells. */
function fromPreview(text: string): Seen {
  const [, count, body] = /^r\d+: \D*?(\d+|no) rows?.*\n([^]*)/.exec(text) ?? [];
  if (!count) return fromFailure(text);
  const read = (cell: string) =>
    cell === "NULL" ? null : /^"/.test(cell) ? JSON.parse(cell) : cell;
  const [columns, ...rows] = body
    .split(/^(?:\[You see|Warning)/m)[0]
    .trimEnd()
    .split("\n")
    .map((line) => line.split("|").map(read));
  return { columns, rows, count: Number(count) || 0, cut: CUT.test(text), text };
}

/** A heading, a rule, the rows, and their count in brackets. */
function fromTerminal(text: string): Seen {
  const [, heading, body, count] = /^(.*)\n[-+]+\n([^]*?)^\(.*?(\d+|no) rows?.*\)$/m.exec(text)!;
  const cellsOf = (line: string) => line.split(" | ").map((cell) => cell.trim());
  const rows = body
    .split("\n")
    .slice(0, -1)
    .map((line) => cellsOf(line).map((cell) => (cell === "NULL" ? null : cell)));
  return { columns: cellsOf(heading), rows, count: Number(count) || 0, cut: CUT.test(text), text };
}

/** Only quotes tell empty text from NULL, which readers of CSV do not keep apart. */
function csvCells(file: Buffer): (string | null)[][] {
  return new TextDecoder()
    .decode(file)
    .split("\r\n")
    .slice(0, -1)
    .map((line) =>
      Array.from(`,${line}`.matchAll(/,(?:"((?:[^"]|"")*)"|([^,]*))/g), ([, quoted, bare]) =>
        quoted === undefined ? bare || null : quoted.replaceAll('""', '"'),
      ),
    );
}

function running(site: Site, sql: string): Script {
  return site.script({ calls: [sqlCall(sql)] }, { text: "Here it is." });
}

async function exported(site: Site, format: "csv" | "xlsx", subject: object): Promise<Seen> {
  const body = JSON.stringify({ format, ...subject });
  const response = await site.server.fetch("/api/export", { method: "POST", body });
  if (!response.ok) return fromProblem(await response.json());
  const file = Buffer.from(await response.arrayBuffer());
  const table = format === "csv" ? csvCells(file) : await readXlsx(file);
  const [columns, ...rows] = table;
  const cut = /first-\d+-rows/.test(response.headers.get("content-disposition")!);
  return { columns: columns as string[], rows, count: rows.length, cut, text: table.join("\n") };
}

function exports(format: "csv" | "xlsx"): Interface[] {
  const name = format.toUpperCase();
  return [
    {
      name: `${name} of an answer`,
      form: "file",
      async see(site, sql) {
        const chatId = randomUUID();
        await site.server.post("/api/ask", { chatId, question: running(site, sql).question });
        return exported(site, format, { chatId, resultId: "r1" });
      },
    },
    {
      name: `${name} in full`,
      form: "file in full",
      see: (site, sql) => exported(site, format, { sql }),
    },
  ];
}

export const INTERFACES: Interface[] = [
  {
    name: "the model",
    form: "text",
    async see(site, sql) {
      const { question, requests } = running(site, sql);
      await site.server.post("/api/ask", { question });
      return fromPreview(requests[1].results[0]);
    },
  },
  {
    name: "the chat stream",
    form: "result",
    async see(site, sql) {
      const reply = await say(openChat(site.server), running(site, sql).question);
      const [{ output, errorText }] = partsOf(reply, "tool-executeSQL");
      return output ? fromResult(output, reply) : fromFailure(errorText, reply);
    },
  },
  {
    name: "/api/ask",
    form: "answer",
    async see(site, sql) {
      const { question } = running(site, sql);
      const { body } = await site.server.post("/api/ask", { question });
      return body.results[0] ? fromResult(body.results[0], body) : { text: JSON.stringify(body) };
    },
  },
  {
    name: "/api/sql",
    form: "result",
    async see({ server }, sql) {
      const { body } = await server.post("/api/sql", { sql });
      return body.error ? fromProblem(body) : fromResult(body, body);
    },
  },
  {
    name: "MCP",
    form: "result",
    async see({ server }, sql) {
      const { result } = (await postMessage(server, sqlRequest(1, sql))).body;
      return result.isError
        ? fromFailure(result.content[0].text, result)
        : fromResult(result.structuredContent, result);
    },
  },
  {
    name: "assay sql",
    form: "text",
    async see({ env }, sql) {
      const { status, stdout, stderr } = await runAssay(["sql", "-"], { env, input: sql });
      return status === 0 ? fromTerminal(stdout) : fromFailure(stderr, stdout + stderr);
    },
  },
  {
    name: "assay ask",
    form: "answer",
    async see(site, sql) {
      const { stdout, stderr } = await runAssay(["ask", running(site, sql).question], site);
      return stdout.startsWith(sql) ? fromTerminal(stdout) : { text: stdout + stderr };
    },
  },
  ...exports("csv"),
  ...exports("xlsx"),
];
