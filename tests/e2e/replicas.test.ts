/** A turn begun on one replica, and asked about on another. */
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import {
  lastMessage,
  messagesOf,
  openChat,
  parseChunks,
  postChat,
  proseOf,
  say,
  storedMessages,
} from "../support/chat.ts";
import type { Json } from "../support/json.ts";
import { sqlCall } from "../support/model.ts";
import { gate, testReplicas } from "../support/replicas.ts";
import { ENDLESS_SQL, REVENUE_SQL, useShop } from "../support/shop.ts";

const shop = useShop();
const hang = { text: "So far", ending: "hang" } as const;

test("replicas that start together migrate once, and take turns in one chat", async () => {
  const { model, store, replicas } = await testReplicas(shop.env(), 4);
  model.always({ text: "Fine." });

  for (const [index, replica] of replicas.entries()) {
    await say(openChat(replica, { id: "c" }), `Question ${index}`);
  }

  expect(await storedMessages(replicas[0], "c")).toHaveLength(8);
  expect(model.requests[3].raw).toContain("Question 0");
  expect(await store.query("SELECT count(*) FROM assay.assay_schema")).toEqual([["1"]]);
  expect(await store.query("SELECT count(*) FROM assay.relay")).toEqual([["0"]]);
});

test("another replica resumes a stream from its start, and keeps the turn going", async () => {
  const { model, replicas } = await testReplicas({ ...shop.env(), ASSAY_RESUME_GRACE_MS: "0" });
  const [a, b] = replicas;
  const rest = gate();
  model.enqueue(
    { calls: [sqlCall(REVENUE_SQL)] },
    { text: ["March ", "leads."], pauseUntil: rest.opened },
  );
  const first = openChat(a);
  void first.sendMessage({ text: "Revenue?" });
  await expect.poll(() => proseOf(lastMessage(first))).toBe("March ");

  const { running, messages } = (await b.get(`/api/chats/${first.id}`)).body;
  expect([running, messages.map(proseOf)]).toEqual([true, ["Revenue?"]]);
  const second = openChat(b, { id: first.id, messages });
  const resumed = second.resumeStream();
  await expect.poll(() => proseOf(lastMessage(second))).toBe("March ");
  await first.stop();
  await sleep(300);
  rest.open();
  await resumed;

  expect(lastMessage(second).metadata.status).toBe("complete");
  expect(messagesOf(second)).toEqual(await storedMessages(b, first.id));
  expect((await b.get(`/api/chat/${first.id}/stream`)).status).toBe(204);
});

test("another replica refuses a second question, and stops the turn and its query", async () => {
  const { model, replicas } = await testReplicas(shop.env());
  const [a, b] = replicas;
  model.enqueue({ calls: [sqlCall(ENDLESS_SQL)] });
  const stream = (await postChat(a, "c", "Count for ever")).text();
  await shop.expectLongQueries(1);

  const refused = await b.post("/api/ask", { chatId: "c", question: "Meanwhile?" });
  expect([refused.status, refused.body.error.message]).toEqual([
    409,
    "this chat is still answering its last question",
  ]);
  expect((await b.post("/api/chat/c/stop")).body).toEqual({ stopped: true });

  expect((await storedMessages(b, "c")).at(-1).metadata.status).toBe("stopped");
  expect(parseChunks(await stream).at(-1).type).toBe("abort");
  await shop.expectLongQueries(0);
  expect((await b.post("/api/chat/c/stop")).body).toEqual({ stopped: false });
});

test("a question takes over from a turn that was left elsewhere, and deleting ends one", async () => {
  const { model, replicas } = await testReplicas({
    ...shop.env(),
    ASSAY_RESUME_GRACE_MS: "300000",
  });
  const [a, b] = replicas;
  model.enqueue(hang, { text: "Second." }, hang);
  const chat = openChat(a);
  void chat.sendMessage({ text: "First" });
  await expect.poll(() => proseOf(lastMessage(chat))).toBe("So far");
  await chat.stop();

  await say(openChat(b, { id: chat.id }), "Second");
  const prose = (await storedMessages(a, chat.id)).map(proseOf);
  expect(prose).toEqual(["First", "So far", "Second", "Second."]);

  const stream = (await postChat(a, chat.id, "Third")).text();
  await expect.poll(() => model.requests.length).toBe(3);
  expect((await b.fetch(`/api/chats/${chat.id}`, { method: "DELETE" })).status).toBe(204);
  await stream;
  expect((await a.get("/api/chats")).body.chats).toEqual([]);
});

test("of approvals sent to several replicas at once, one runs", async () => {
  const { model, replicas } = await testReplicas({ ...shop.env(), ASSAY_APPROVAL: "always" }, 3);
  const [asked, ...others] = replicas;
  model.enqueue({ calls: [sqlCall(REVENUE_SQL)] }, { text: "Done." });
  const paused = (await asked.post("/api/ask", { chatId: "c", question: "Revenue?" })).body;
  const approvals = paused.approvals.map(({ id }: Json) => ({ id, approved: true }));

  const replies = await Promise.all(
    others.map((replica) => replica.post("/api/ask", { chatId: "c", approvals })),
  );

  expect(replies.map(({ status }) => status).sort()).toEqual([200, 409]);
  expect(model.requests).toHaveLength(2);
});

test("questions sent to both replicas at once never run side by side", async () => {
  const { model, replicas } = await testReplicas(shop.env());
  let running = 0;
  let most = 0;
  model.always(async () => {
    most = Math.max(most, ++running);
    await sleep(20);
    running--;
    return { text: "Fine." };
  });
  let answered = 0;

  for (let round = 0; round < 5; round++) {
    const replies = await Promise.all(
      replicas.map((replica) => replica.post("/api/ask", { chatId: "c", question: "Hello" })),
    );
    answered += replies.filter(({ status }) => status === 200).length;
  }

  expect(most).toBe(1);
  expect(answered).toBeGreaterThanOrEqual(5);
  expect(await storedMessages(replicas[0], "c")).toHaveLength(2 * answered);
});

test("a replica that was frozen past its lease loses the chat, and stores nothing", async () => {
  const { model, store, replicas } = await testReplicas(shop.env());
  const [a, b] = replicas;
  const rest = gate();
  model.enqueue({ text: ["Late ", "answer."], pauseUntil: rest.opened }, { text: "Second." });
  const stream = (await postChat(a, "c", "First")).text();
  await expect.poll(() => model.requests.length).toBe(1);

  process.kill(a.pid, "SIGSTOP");
  try {
    // Spares the test the lease's six seconds.
    await store.query("UPDATE assay.turns SET leased_until = 0");
    expect((await storedMessages(b, "c"))[1].metadata.error.message).toMatch(/interrupted/);
    await say(openChat(b, { id: "c" }), "Second");
    rest.open();
  } finally {
    process.kill(a.pid, "SIGCONT");
  }

  expect(parseChunks(await stream).map(({ type }) => type)).not.toContain("finish");
  expect((await storedMessages(a, "c")).map(proseOf)).toEqual(["First", "", "Second", "Second."]);
});
