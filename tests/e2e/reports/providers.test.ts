/** What servers of Chat Completions get wrong, which the strict mock model would never send. */
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Server, startServer } from "../../support/assay.ts";
import type { Json } from "../../support/json.ts";
import { listenOnLoopback } from "../../support/ports.ts";
import type { Environment } from "../../support/process.ts";
import { ASKERS } from "./askers.ts";

const input = (word: string) => ({ explanation: "Looking", sql: `SELECT upper('${word}')` });
const call = (word: string, more?: object, values: unknown = JSON.stringify(input(word))) => ({
  tool_calls: [
    { id: word, type: "function", function: { name: "executeSQL", arguments: values }, ...more },
  ],
});
const written = (word: string) =>
  `<tool_call>${JSON.stringify({ name: "executeSQL", arguments: input(word) })}</tool_call>`;

const USUAL = [call("one", { index: 0 }), call("two", { index: 1 })];
const SIGNATURE = { extra_content: { google: { thought_signature: "c2ln+/==" } } };
const DETAILS = { reasoning_details: [{ type: "reasoning.encrypted", index: 0, data: "é\n=" }] };

/** Each is a first reply that asks for two queries. */
const QUIRKS: Record<string, { deltas: object[]; finish?: string; echo?: object }> = {
  "two calls at index 0": { deltas: [call("one", { index: 0 }), call("two", { index: 0 })] },
  "no index": { deltas: [call("one"), call("two")] },
  "stop after calls": { deltas: USUAL, finish: "stop" },
  "arguments as an object": {
    deltas: ["one", "two"].map((word, index) => call(word, { index }, input(word))),
  },
  "calls written as text": {
    deltas: [{ content: written("one") + written("two") }],
    finish: "stop",
  },
  "opaque fields": {
    deltas: [DETAILS, call("one", { index: 0, ...SIGNATURE }), USUAL[1]],
    echo: { ...DETAILS, tool_calls: [SIGNATURE, {}] },
  },
};
const UNREADABLE = "a call that is not JSON";

/** The messages of the latest request that held results. */
let echoed: Json[];

function replyTo(messages: Json[]): { deltas: object[]; finish?: string } {
  const { role, content } = messages.at(-1);
  if (role === "tool") {
    echoed = messages;
    return { deltas: [{ content: "Both ran." }], finish: "stop" };
  }
  if (content.endsWith(UNREADABLE))
    return { deltas: [{ content: "<tool_call>{oops}</tool_call>" }], finish: "stop" };
  return Object.entries(QUIRKS).find(([name]) => content.endsWith(name))![1];
}

const provider = createServer((request, response) => {
  void json(request).then(({ messages }: Json) => {
    const { deltas, finish = "tool_calls" } = replyTo(messages);
    const choices = [...deltas.map((delta) => ({ delta })), { delta: {}, finish_reason: finish }];
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const choice of choices)
      response.write(`data: ${JSON.stringify({ choices: [choice] })}\n\n`);
    response.end("data: [DONE]\n\n");
  });
});

let assay: { server: Server; env: Environment };

beforeAll(async () => {
  const env = { OPENAI_BASE_URL: `http://127.0.0.1:${await listenOnLoopback(provider)}` };
  assay = { env, server: await startServer({ env }) };
});
afterAll(async () => {
  await assay.server.stop();
  provider.close().closeAllConnections();
});

describe("Provider quirks", () => {
  describe.each(Object.entries(QUIRKS))("%s", (question, { echo = {} }) => {
    test.each(ASKERS)("%s", async (_, ask) => {
      const { text } = await ask(assay, question);

      expect(text).toMatch(/ONE[^]*TWO[^]*Both ran\./);
      expect(text).not.toContain("tool_call");
      const [reply, ...results] = echoed.slice(-3);
      expect(reply).toMatchObject(echo);
      expect(new Set(results.map((result) => result.tool_call_id)).size).toBe(2);
      expect(reply.tool_calls).toMatchObject(
        results.map((result) => ({
          id: result.tool_call_id,
          function: { arguments: expect.stringContaining("upper") },
        })),
      );
    });
  });

  describe(UNREADABLE, () => {
    test.each(ASKERS)("%s", async (_, ask) => {
      expect(await ask(assay, UNREADABLE)).toMatchObject({
        failed: true,
        text: expect.stringMatching(/tool call that cannot be read[^]*--jinja/),
      });
    });
  });
});
