/** Stopping a turn, resuming one, and what becomes of one that nobody watches. */
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { readJson } from "../support/assay.ts";
import {
  lastMessage,
  messagesOf,
  openChat,
  parseChunks,
  partsOf,
  postChat,
  proseOf,
  say,
  storedMessages,
} from "../support/chat.ts";
import { protocols, sqlCall } from "../support/model.ts";
import { ENDLESS_SQL, REVENUE_ROWS, REVENUE_SQL, useShop } from "../support/shop.ts";

const shop = useShop();

describe.each(protocols)("with %s", (protocol) => {
  test("stop ends the query in the engine, and the next turn works", async () => {
    const { model, server, chat } = await shop.start({ protocol });
    model.enqueue(
      { reasoning: "A big count.", calls: [sqlCall(ENDLESS_SQL)] },
      { calls: [sqlCall(REVENUE_SQL)] },
      { text: "March." },
    );
    const sent = chat.sendMessage({ text: "Count for ever" });
    await shop.expectLongQueries(1);

    expect((await server.post(`/api/chat/${chat.id}/stop`)).body).toEqual({ stopped: true });
    const stored = await storedMessages(server, chat.id);
    await sent;

    await shop.expectLongQueries(0);
    expect(stored).toEqual(messagesOf(chat));
    expect(stored[1].metadata.status).toBe("stopped");
    expect(partsOf(stored[1], "tool-executeSQL")).toMatchObject([
      { state: "output-error", errorText: expect.stringMatching(/cancel|stop/i) },
    ]);
    const next = await say(chat, "Revenue by month, then");
    expect(partsOf(next, "tool-executeSQL")[0].output.rows).toEqual(REVENUE_ROWS);
  });

  test.each([
    ["before the model speaks", {}, ""],
    ["while the model writes", { reasoning: "Hm.", text: "So far" }, "So far"],
    [
      "in the middle of a call",
      { text: "So far", calls: [{ name: "executeSQL", input: '{"sql": "SEL' }] },
      "So far",
    ],
  ])("stop %s hangs up on the model, and the next turn works", async (_, reply, prose) => {
    const { model, server, chat } = await shop.start({ protocol });
    model.enqueue({ ...reply, ending: "hang" }, { text: "Back again." });
    const sent = chat.sendMessage({ text: "Hello" });
    await expect.poll(() => model.requests).toHaveLength(1);
    await expect.poll(() => proseOf(lastMessage(chat))).toContain(prose);

    await server.post(`/api/chat/${chat.id}/stop`);
    await sent;

    await expect.poll(() => model.requests[0].abandoned).toBe(true);
    expect(lastMessage(chat).metadata.status).toBe("stopped");
    expect(JSON.stringify(lastMessage(chat))).not.toMatch(
      /"state":"(input-)?(streaming|available)"/,
    );
    expect(await storedMessages(server, chat.id)).toEqual(messagesOf(chat));
    expect(proseOf(await say(chat, "Again"))).toBe("Back again.");
  });
});

test("a stopped stream ends with its metadata and an abort", async () => {
  const { model, server } = await shop.start();
  model.enqueue({ ending: "hang" });
  const response = await postChat(server, "wire", "Hello");

  await server.post("/api/chat/wire/stop");

  expect(parseChunks(await response.text()).slice(-2)).toMatchObject([
    { type: "message-metadata", messageMetadata: { status: "stopped" } },
    { type: "abort" },
  ]);
});

test("an idle chat has nothing to stop or resume", async () => {
  const { model, server, chat } = await shop.start();
  model.enqueue({ text: "Done." });
  await say(chat, "Hello");

  for (const id of [chat.id, "never-used"]) {
    expect((await server.post(`/api/chat/${id}/stop`)).body).toEqual({ stopped: false });
    expect((await server.get(`/api/chat/${id}/stream`)).status).toBe(204);
  }
});

test("a chat runs one turn at a time", async () => {
  const { model, server, chat } = await shop.start();
  const gate = Promise.withResolvers<void>();
  model.enqueue({ text: ["One ", "turn."], pauseUntil: gate.promise });
  const reply = say(chat, "First");
  await expect.poll(() => model.requests).toHaveLength(1);

  const second = await readJson(await postChat(server, chat.id, "Second"));
  gate.resolve();

  expect(second).toMatchObject({ status: 409, body: { error: { code: "conflict" } } });
  expect(proseOf(await reply)).toBe("One turn.");
  expect(await storedMessages(server, chat.id)).toEqual(messagesOf(chat));
});

test("a reloaded page resumes the turn, which then outlives the grace period", async () => {
  const graceMs = 3000;
  const { model, server, chat } = await shop.start({
    env: { ASSAY_RESUME_GRACE_MS: String(graceMs) },
  });
  const gate = Promise.withResolvers<void>();
  model.enqueue(
    { calls: [sqlCall(REVENUE_SQL)] },
    { text: ["Before, ", "after."], pauseUntil: gate.promise },
  );
  void chat.sendMessage({ text: "Revenue?" });
  await expect.poll(() => proseOf(lastMessage(chat))).toBe("Before, ");
  await chat.stop();

  const messages = await storedMessages(server, chat.id);
  expect(messages.map(proseOf)).toEqual(["Revenue?"]);
  const reloaded = openChat(server, { id: chat.id, messages });
  const resumed = reloaded.resumeStream();
  await sleep(graceMs + 500);
  gate.resolve();
  await resumed;

  const reply = lastMessage(reloaded);
  expect(proseOf(reply)).toBe("Before, after.");
  expect(partsOf(reply, "tool-executeSQL")[0].output.rows).toEqual(REVENUE_ROWS);
  expect(reply.metadata.status).toBe("complete");
  expect(await storedMessages(server, chat.id)).toEqual(messagesOf(reloaded));
});

test("a second reader gets the same stream as the first", async () => {
  const { model, server } = await shop.start();
  const gate = Promise.withResolvers<void>();
  model.enqueue(
    { calls: [sqlCall(REVENUE_SQL)] },
    { text: ["One ", "two"], pauseUntil: gate.promise },
  );
  const first = await postChat(server, "watched", "Revenue?");
  await expect.poll(() => model.requests).toHaveLength(2);

  const second = await server.fetch("/api/chat/watched/stream");
  gate.resolve();

  expect(parseChunks(await second.text())).toEqual(parseChunks(await first.text()));
});

test("a turn that ends within the grace period is stored whole", async () => {
  const { model, server, chat } = await shop.start();
  const gate = Promise.withResolvers<void>();
  model.enqueue({ text: ["Before, ", "after."], pauseUntil: gate.promise });
  void chat.sendMessage({ text: "Hello" });
  await expect.poll(() => proseOf(lastMessage(chat))).toBe("Before, ");

  await chat.stop();
  await sleep(500);
  gate.resolve();

  await expect
    .poll(async () => (await storedMessages(server, chat.id)).map(proseOf))
    .toEqual(["Hello", "Before, after."]);
});
