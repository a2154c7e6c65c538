/** What a test tells the mock model to say, and what it learns of the requests, in any protocol. */
import type { IncomingHttpHeaders } from "node:http";
import type { Json } from "../json.ts";

export interface Call {
  name: string;
  /** A string is sent as it stands, so it may be malformed JSON. */
  input: object | string;
}

/**
 * In place of a clean end: stay silent, end the body, drop the connection, send an error event, or
 * send what no provider would.
 */
export type Breakdown = "hang" | "cut" | "reset" | "error" | "rubbish";

export interface Reply {
  /** Signed where the protocol signs it; the mock rejects an echo that was altered. */
  reasoning?: string;
  /** A list gives one delta for each item. */
  text?: string | string[];
  calls?: Call[];
  /** Waits before the first byte. */
  delayMs?: number;
  /** Waits after each event. */
  eventDelayMs?: number;
  /** Sends the first text delta, and the rest once this settles. */
  pauseUntil?: Promise<unknown>;
  /** After the last delta: breaks down, or reports the output token limit. */
  ending?: Breakdown | "length";
  /** Asks, before the first byte or halfway through the text or last call, whether to break down. */
  interrupt?: { at: "start" | "text" | "call"; with: () => Promise<Breakdown | undefined> };
  /** Answers with this HTTP error, in the provider's form, and no stream. */
  fail?: { status: number; message: string; headers?: Record<string, string> };
}

export type Entry =
  | { kind: "user" | "assistant"; text: string }
  // Chat Completions has no signatures.
  | { kind: "reasoning"; text: string; signature?: string }
  | { kind: "call"; id: string; name: string; input: string }
  | { kind: "result"; id: string; text: string };

export interface Conversation {
  system: string;
  tools: { name: string; description: string; schema: Json }[];
  /** False when the request offers no tools or forbids their use. */
  mayCallTools: boolean;
  entries: Entry[];
}

export interface ModelRequest extends Conversation {
  headers: IncomingHttpHeaders;
  body: Json;
  /** The body as it was sent. */
  raw: string;
  /** The latest user text, with whatever context the service sent along with it. */
  question: string;
  /** The results of the calls in the model's latest reply, in the order of those calls. */
  results: string[];
  /** Turns true when the service hangs up before the reply is over. */
  abandoned: boolean;
}

export type Step = Reply | ((request: ModelRequest) => Reply | Promise<Reply>);

export function sqlCall(sql: string, explanation = "Running the query"): Call {
  return { name: "executeSQL", input: { explanation, sql } };
}

export function commandCall(command: string, explanation = "Reading the catalog"): Call {
  return { name: "executeCommand", input: { explanation, command } };
}

export function chartCall(chart: object, explanation = "Drawing the chart"): Call {
  return { name: "generateChart", input: { explanation, ...chart } };
}
