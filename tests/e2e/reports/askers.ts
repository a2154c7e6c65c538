/** Every way to ask a question, each giving what its user sees in one form. */
import { runAssay, type Server } from "../../support/assay.ts";
import { lastMessage, openChat, partsOf, proseOf } from "../../support/chat.ts";
import type { Json } from "../../support/json.ts";
import { postMessage, rpc } from "../../support/mcp.ts";
import type { Environment } from "../../support/process.ts";

export interface Answered {
  /** The answer and its rows, or the error and its hint. */
  text: string;
  failed: boolean;
  /** The figures that are marked so. */
  unsupported: string[];
}

export type Asker = (
  assay: { server: Server; env: Environment },
  question: string,
) => Promise<Answered>;

function failure(text: string): Answered {
  return { text, failed: true, unsupported: [] };
}

function fromAnswer({ error, answer, results, figures }: Json): Answered {
  if (error) return failure(`${error.message}\n${error.hint ?? ""}`);
  return {
    text: [...results.flatMap(({ rows }: Json) => rows), answer].join("\n"),
    failed: false,
    unsupported: figures.flatMap(({ text, status }: Json) =>
      status === "unsupported" ? text : [],
    ),
  };
}

export const ASKERS = Object.entries<Asker>({
  async "the chat stream"({ server }, question) {
    const chat = openChat(server);
    await chat.sendMessage({ text: question });
    const reply = lastMessage(chat);
    const results = partsOf(reply, "tool-executeSQL").flatMap(({ output }) => output ?? []);
    return fromAnswer({ ...reply.metadata, answer: proseOf(reply), results });
  },

  async "/api/ask"({ server }, question) {
    return fromAnswer((await server.post("/api/ask", { question })).body);
  },

  async "MCP's ask"({ server }, question) {
    const request = rpc(1, "tools/call", { name: "ask", arguments: { question } });
    const { isError, content, structuredContent } = (await postMessage(server, request)).body
      .result;
    return isError ? failure(content[0].text) : fromAnswer(structuredContent);
  },

  async "assay ask"({ env }, question) {
    const { status, stdout, stderr } = await runAssay(["ask", question], { env });
    if (status !== 0) return failure(stdout + stderr);
    return {
      text: stdout,
      failed: false,
      unsupported: stdout.match(/\S+(?= \[unsupported])/g) ?? [],
    };
  },
});
