/** The AI SDK's own chat client, and ways to look at what it assembles. */
import { Chat } from "@ai-sdk/react";
import { type ChatInit, DefaultChatTransport, type UIMessage } from "ai";
import { randomUUID } from "node:crypto";
import type { Server } from "./assay.ts";
import type { Json } from "./json.ts";

export type Client = Chat<UIMessage>;

export function openChat(
  server: Pick<Server, "url" | "headers">,
  init: ChatInit<UIMessage> = {},
): Client {
  const transport = new DefaultChatTransport({
    api: `${server.url}/api/chat`,
    headers: server.headers,
  });
  return new Chat({ id: randomUUID(), transport, ...init });
}

/** The messages as plain JSON, without the undefined fields that the client leaves in them. */
export function messagesOf(chat: Client): Json[] {
  return JSON.parse(JSON.stringify(chat.messages));
}

export function lastMessage(chat: Client): Json {
  return messagesOf(chat).at(-1);
}

/** Sends a question, and returns the reply. Throws if the turn fails. */
export async function say(chat: Client, text: string): Promise<Json> {
  await chat.sendMessage({ text });
  if (chat.error) throw chat.error;
  return lastMessage(chat);
}

export function partsOf(message: Json, type: string): Json[] {
  return message.parts.filter((part: Json) => part.type === type);
}

export function proseOf(message: Json): string {
  return partsOf(message, "text")
    .map((part) => part.text)
    .join("");
}

/** The least that POST /api/chat takes. */
export function chatRequest(id: string, text: string): Json {
  const message = { id: randomUUID(), role: "user", parts: [{ type: "text", text }] };
  return { id, messages: [message], trigger: "submit-message" };
}

/** The chunks of a whole UI message stream, as they were on the wire. */
export function parseChunks(stream: string): Json[] {
  return [...stream.matchAll(/^data: (\{.*)$/gm)].map(([, json]) => JSON.parse(json));
}

export async function storedMessages(server: Server, chatId: string): Promise<Json[]> {
  const { status, body } = await server.get(`/api/chats/${chatId}`);
  if (status !== 200) throw new Error(`Chat ${chatId}: ${status} ${JSON.stringify(body)}`);
  return body.messages;
}

/** Posts a question without the client, for a test that reads or drops the stream itself. */
export function postChat(
  server: Pick<Server, "fetch">,
  id: string,
  text: string,
  signal?: AbortSignal,
) {
  const body = JSON.stringify(chatRequest(id, text));
  return server.fetch("/api/chat", { method: "POST", body, signal });
}
