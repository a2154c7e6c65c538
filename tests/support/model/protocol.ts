/** What each provider's protocol supplies to the mock, and the rules that they all share. */
import { createHash } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import type { Json } from "../json.ts";
import type { Conversation, Entry } from "./script.ts";

/** What every reply reports. The cached tokens are part of the input tokens. */
export const USAGE = { inputTokens: 100, cachedInputTokens: 60, outputTokens: 20 };

export const STREAM_ERROR = "The provider is overloaded";

/** A reply with its ids and signature filled in. */
export interface Output {
  id: string;
  model: string;
  reasoning?: { text: string; signature: string };
  deltas: string[];
  calls: { id: string; name: string; input: string }[];
  hitTokenLimit: boolean;
}

export interface StreamEvent {
  wire: string;
  /** Set on the events that carry a piece of the reply. */
  carries?: "text" | "other";
}

export interface Protocol {
  path: string;
  env(origin: string, key: string): Record<string, string>;
  key(headers: IncomingHttpHeaders): string | undefined;
  /** Throws a Rejection where the provider would answer 400. */
  read(body: Json, headers: IncomingHttpHeaders): Conversation;
  stream(output: Output): StreamEvent[];
  errorEvent: StreamEvent;
  errorBody(status: number, message: string): object;
}

export class Rejection extends Error {}

export function demand(condition: unknown, message: string): asserts condition {
  if (!condition) throw new Rejection(message);
}

export function bearerToken(headers: IncomingHttpHeaders): string | undefined {
  return headers.authorization?.replace(/^Bearer /, "");
}

export function namedEvent(type: string, fields: object, carries?: StreamEvent["carries"]) {
  return { wire: `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`, carries };
}

/** The text of a content field, which is a string or a list of parts. */
export function textOf(content: Json): string {
  if (Array.isArray(content)) return content.map((part) => part.text).join("\n");
  return content ?? "";
}

/** Providers stream a call's input in pieces. */
export function halves(text: string): string[] {
  const characters = [...text];
  const middle = characters.length >> 1;
  return [characters.slice(0, middle).join(""), characters.slice(middle).join("")];
}

/** Binds reasoning to all that came before it, as the newest Anthropic models do. */
export function sign({ system, tools }: Conversation, before: Entry[], text: string): string {
  return createHash("sha256")
    .update(JSON.stringify([system, tools, before, text]))
    .digest("base64");
}

export function checkConversation(conversation: Conversation): void {
  const { tools, entries } = conversation;
  for (const { name, schema } of tools) {
    demand(/^[\w-]{1,64}$/.test(name), `invalid tool name ${name}`);
    demand(schema?.type === "object", `the schema of ${name} must have type "object"`);
  }
  demand(entries[0]?.kind === "user", "the conversation must start with the user");
  demand(["user", "result"].includes(entries.at(-1)!.kind), "the assistant must not speak last");

  const seen = new Set<string>();
  const open = new Set<string>();
  const demandAnswered = () => demand(open.size === 0, `no result for call ${[...open].join()}`);
  entries.forEach((entry, index) => {
    if (entry.kind === "result") {
      demand(open.delete(entry.id), `result ${entry.id} answers no open call`);
      return;
    }
    if (entry.kind === "user" || entries[index - 1].kind === "result") demandAnswered();
    if (entry.kind === "call") {
      demand(entry.id && !seen.has(entry.id), `call id "${entry.id}" is empty or repeated`);
      seen.add(entry.id);
      open.add(entry.id);
    } else if (entry.kind === "reasoning") {
      const expected = sign(conversation, entries.slice(0, index), entry.text);
      const intact = !("signature" in entry) || entry.signature === expected;
      demand(intact, "reasoning, or something before it, was altered");
    } else {
      demand(entry.text.trim() !== "", `${entry.kind} text must not be empty`);
    }
  });
  demandAnswered();
}
