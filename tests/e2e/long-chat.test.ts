/** A chat stays within the model's context. The mock rejects reasoning echoed under a new prefix. */
import { expect, test } from "vitest";
import { proseOf, say } from "../support/chat.ts";
import { type ModelRequest, protocols, type Reply, sqlCall } from "../support/model.ts";
import { useShop } from "../support/shop.ts";

const shop = useShop();
const WIDE_SQL = "SELECT i, repeat('x', 60) AS filler FROM generate_series(1, 50) i";

function converse({ entries, question }: ModelRequest): Reply {
  return entries.at(-1)?.kind === "result" || question.includes("so far")
    ? { reasoning: "Read it.", text: "Here you are." }
    : { reasoning: "Query it.", calls: [sqlCall(WIDE_SQL)] };
}

test.each(protocols)(
  "forty turns on %s fit a small context, and keep the thread",
  async (protocol) => {
    const { model, chat } = await shop.start({ protocol, env: { ASSAY_CONTEXT_TOKENS: "8192" } });
    model.always(converse);

    for (let turn = 1; turn <= 40; turn++) await say(chat, `Question ${turn}?`);

    const sizes = model.requests.map(({ raw }) => raw.length);
    const restarts = sizes.filter((size, index) => size < sizes[index - 1]).length;
    expect(Math.max(...sizes)).toBeLessThan(8192 * 3.5);
    expect(model.requests).toHaveLength(80);
    expect(restarts).toBeGreaterThan(2);
    expect(restarts).toBeLessThan(20);
    expect(model.requests.at(-1)?.raw).toMatch(/questions are left out[^]*Question 39\?/);
  },
);

test("a context smaller than was assumed is found out from the server's refusal", async () => {
  const { model, chat } = await shop.start({ protocol: "completions" });
  const message = "the request exceeds the available context size, try increasing it";
  model.always((request) =>
    request.raw.length > 16_000 ? { fail: { status: 400, message } } : converse(request),
  );

  for (let turn = 1; turn <= 8; turn++)
    expect(proseOf(await say(chat, `Question ${turn}?`))).toBe("Here you are.");

  expect(model.requests.filter(({ raw }) => raw.length > 16_000).length).toBeGreaterThan(0);
});

test("a question that can never fit fails clearly, and the chat goes on", async () => {
  const { model, chat } = await shop.start();
  const message = "prompt is too long: 9000 tokens > 8000 maximum";
  model.always(({ question }) =>
    question.endsWith("Big") ? { fail: { status: 400, message } } : { text: "Fine." },
  );

  await expect(say(chat, "Big")).rejects.toThrow(/context|too long/);

  expect(model.requests.length).toBeLessThan(4);
  expect(proseOf(await say(chat, "Small"))).toBe("Fine.");
});
