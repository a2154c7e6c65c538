/** A client of the chat stream that can leave, or stop reading, at any moment. */
import { readUIMessageStream, type UIMessageChunk } from "ai";
import { type IncomingMessage, request } from "node:http";
import { ReadableStream as NodeStream } from "node:stream/web";
import type { Server } from "../../support/assay.ts";
import { chatRequest, parseChunks } from "../../support/chat.ts";
import type { Json } from "../../support/json.ts";

export interface Asking {
  /** How many chunks of this type have come. */
  count(type: string): number;
  leave(): void;
  stopReading(): void;
  readOn(): void;
  /** The message as the AI SDK assembles it, or undefined if the stream broke off. */
  reply: Promise<Json>;
}

async function assemble(chunks: UIMessageChunk[]): Promise<Json> {
  const stream = NodeStream.from(chunks) as ReadableStream<UIMessageChunk>;
  let last;
  for await (const message of readUIMessageStream({ stream })) last = message;
  return JSON.parse(JSON.stringify(last));
}

export function ask(server: Server, chatId: string, question: string): Asking {
  let incoming: IncomingMessage;
  let text = "";
  const outgoing = request(`${server.url}/api/chat`, {
    method: "POST",
    headers: server.headers,
    agent: false,
  });
  const ended = new Promise((resolve) => {
    outgoing.on("error", resolve).on("response", (response) => {
      incoming = response.setEncoding("utf8");
      response.on("data", (piece) => (text += piece)).on("close", resolve);
    });
  });
  outgoing.end(JSON.stringify(chatRequest(chatId, question)));

  return {
    count: (type) => text.split(`data: {"type":"${type}"`).length - 1,
    leave: () => void outgoing.destroy(),
    stopReading: () => void incoming.pause(),
    readOn: () => void incoming.resume(),
    reply: ended.then(() => {
      if (incoming && incoming.statusCode !== 200) throw new Error(`${question} got ${text}`);
      return text.endsWith("data: [DONE]\n\n") ? assemble(parseChunks(text)) : undefined;
    }),
  };
}
