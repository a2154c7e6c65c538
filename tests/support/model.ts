/** A scripted model provider on loopback, as strict about requests as the real ones. */
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { anthropic } from "./model/anthropic.ts";
import { completions } from "./model/completions.ts";
import { checkConversation, demand, type Output, type Protocol, sign } from "./model/protocol.ts";
import { responses } from "./model/responses.ts";
import type { Breakdown, Entry, ModelRequest, Reply, Step } from "./model/script.ts";
import { listenOnLoopback } from "./ports.ts";

export { STREAM_ERROR, USAGE } from "./model/protocol.ts";
export * from "./model/script.ts";

const byName = { anthropic, responses, completions };

export type ProtocolName = keyof typeof byName;
export const protocols = Object.keys(byName) as ProtocolName[];

export const MODEL_KEY = "sk-mock-4f9a1c7e2b8d6035";

export interface MockModel {
  url: string;
  /** The settings that point Assay at this mock. */
  env: Record<string, string>;
  /** The well-formed requests so far. A test may empty the list. */
  requests: ModelRequest[];
  /** How many requests are neither answered nor abandoned. */
  openRequests(): number;
  /** Adds steps to the script. Each request takes the next. */
  enqueue(...steps: Step[]): void;
  /** Answers every request for which no step is queued. */
  always(step: Step): void;
  /** Rejects if a request was malformed or had no step, even if the service hid the error. */
  stop(): Promise<void>;
}

function latestResults(entries: Entry[]): string[] {
  const results = new Map<string, string>();
  const texts: string[] = [];
  for (const entry of entries.toReversed()) {
    if (entry.kind === "result" && texts.length === 0) results.set(entry.id, entry.text);
    else if (entry.kind === "call") texts.unshift(results.get(entry.id)!);
    else if (entry.kind !== "user" || texts.length > 0) break;
  }
  return texts;
}

function latestQuestion(entries: Entry[]): string {
  const end = entries.findLastIndex((entry) => entry.kind === "user") + 1;
  const start = entries.slice(0, end).findLastIndex((entry) => entry.kind !== "user") + 1;
  return entries
    .slice(start, end)
    .map((entry) => (entry.kind === "user" ? entry.text : ""))
    .join("\n");
}

function parseRequest(
  protocol: Protocol,
  { headers }: IncomingMessage,
  bytes: Buffer,
): ModelRequest {
  const raw = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  const body = JSON.parse(raw);
  demand(headers["content-type"]?.startsWith("application/json"), "the body must be JSON");
  demand(body.model, "model is required");
  demand(body.stream === true, "this mock only streams");
  const conversation = protocol.read(body, headers);
  checkConversation(conversation);
  const question = latestQuestion(conversation.entries);
  const results = latestResults(conversation.entries);
  return { ...conversation, headers, body, raw, question, results, abandoned: false };
}

function toOutput(reply: Reply, request: ModelRequest, id: string): Output {
  const { reasoning, text = [], calls = [] } = reply;
  return {
    id,
    model: request.body.model,
    reasoning: reasoning
      ? { text: reasoning, signature: sign(request, request.entries, reasoning) }
      : undefined,
    deltas: [text].flat(),
    calls: calls.map(({ name, input }, index) => ({
      id: `call_${id}_${index}`,
      name,
      input: typeof input === "string" ? input : JSON.stringify(input),
    })),
    hitTokenLimit: reply.ending === "length",
  };
}

const RUBBISH = Buffer.from('data: {"type":\xff\x00<html>\n\n', "latin1");

function beginStream(response: ServerResponse) {
  if (!response.headersSent)
    response.writeHead(200, { "content-type": "text/event-stream; charset=utf-8" });
}

function breakDown(protocol: Protocol, how: Breakdown, response: ServerResponse) {
  if (how === "hang") return;
  if (how === "reset") {
    if (response.headersSent) response.write(":\n\n", () => response.destroy());
    else response.socket?.resetAndDestroy();
    return;
  }
  beginStream(response);
  response.end({ cut: "", error: protocol.errorEvent.wire, rubbish: RUBBISH }[how]);
}

async function play(protocol: Protocol, reply: Reply, output: Output, response: ServerResponse) {
  const { interrupt } = reply;
  const ending = reply.ending === "length" ? undefined : reply.ending;
  const whole = protocol.stream(output);
  const pieces = whole.filter((event) => event.carries);
  const events = ending ? whole.slice(0, whole.indexOf(pieces.at(-1) ?? whole[0]) + 1) : whole;
  const firstText = pieces.find((event) => event.carries === "text");
  const interrupted =
    interrupt &&
    { start: whole[0], text: whole[whole.indexOf(firstText!) + 1], call: pieces.at(-1) }[
      interrupt.at
    ];

  for (const event of events) {
    const breakdown = event === interrupted && (await interrupt!.with());
    if (response.destroyed) return;
    if (breakdown) return breakDown(protocol, breakdown, response);
    beginStream(response);
    response.write(event.wire);
    if (reply.pauseUntil && event === firstText) await reply.pauseUntil;
    if (reply.eventDelayMs) await sleep(reply.eventDelayMs);
  }
  if (ending) breakDown(protocol, ending, response);
  else response.end();
}

export async function startModel(name: ProtocolName = "anthropic"): Promise<MockModel> {
  const protocol = byName[name];
  const requests: ModelRequest[] = [];
  const queue: Step[] = [];
  const faults: string[] = [];
  let fallback: Step | undefined;
  let replyCount = 0;
  let openCount = 0;

  function fail(response: ServerResponse, { status, message, headers }: Required<Reply>["fail"]) {
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(JSON.stringify(protocol.errorBody(status, message)));
  }

  async function answer(incoming: IncomingMessage, bytes: Buffer, response: ServerResponse) {
    if (incoming.method !== "POST" || incoming.url !== protocol.path) {
      response.writeHead(404, { "content-type": "text/html" }).end("<h1>Not Found</h1>");
      return;
    }
    const key = protocol.key(incoming.headers);
    if (key !== MODEL_KEY) {
      // Some providers and proxies quote the key, which must go no further.
      return fail(response, { status: 401, message: `Incorrect API key provided: ${key}` });
    }

    const request = parseRequest(protocol, incoming, bytes);
    requests.push(request);
    openCount++;
    response.on("close", () => {
      request.abandoned = !response.writableEnded;
      openCount--;
    });
    const step = queue.shift() ?? fallback;
    demand(step, "the script has no step left for this request");
    const reply = typeof step === "function" ? await step(request) : step;
    if (reply.delayMs) await sleep(reply.delayMs);
    if (reply.fail) return fail(response, reply.fail);
    await play(protocol, reply, toOutput(reply, request, String(++replyCount)), response);
  }

  const server = createServer({ noDelay: true, keepAliveTimeout: 60_000 }, (incoming, response) => {
    buffer(incoming).then(
      (bytes) =>
        answer(incoming, bytes, response).catch(({ message }: Error) => {
          faults.push(message);
          fail(response, { status: 400, message });
        }),
      // A turn may be stopped while its request is still on the way.
      () => response.destroy(),
    );
  });
  const url = `http://127.0.0.1:${await listenOnLoopback(server)}`;

  return {
    url,
    env: protocol.env(url, MODEL_KEY),
    requests,
    openRequests: () => openCount,
    enqueue: (...steps) => void queue.push(...steps),
    always: (step) => void (fallback = step),
    async stop() {
      server.close().closeAllConnections();
      await once(server, "close");
      if (faults.length > 0) throw new Error(`The mock model rejected: ${faults.join("; ")}`);
    },
  };
}
