/** Two replicas behind nginx, with the source and the store behind PgBouncer, and one killed. */
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { parseChunks, partsOf, postChat, proseOf, storedMessages } from "../support/chat.ts";
import { testDatabase, testModel, testServer } from "../support/fixtures.ts";
import type { Json } from "../support/json.ts";
import { sqlCall } from "../support/model.ts";
import { testNginx, testPgBouncer } from "../support/proxies.ts";
import { gate, REPLICA_TOKEN } from "../support/replicas.ts";
import { REVENUE_ROWS, REVENUE_SQL, useShop } from "../support/shop.ts";

const TURNS = 1000;
const CLIENTS = 10;
const TURNS_PER_CHAT = 5;
const KILL_AFTER = 100;

const shop = useShop();

/** A word for each number, since a figure in an answer would be checked against the result. */
const wordFor = (number: number) =>
  `w${[...String(number)].map((digit) => "abcdefghij"[Number(digit)]).join("")}`;

test("no finished turn is lost or stored twice", { timeout: 600_000 }, async () => {
  const [model, store] = await Promise.all([testModel(), testDatabase()]);
  const [sourceUrl, storeUrl] = await testPgBouncer([shop.database(), store]);
  const env = {
    ...model.env,
    DATABASE_URL: sourceUrl,
    ASSAY_STORE: storeUrl,
    ASSAY_TOKEN: REPLICA_TOKEN,
  };
  const [victim, survivor] = await Promise.all([testServer({ env }), testServer({ env })]);
  const url = await testNginx([victim.port, survivor.port]);
  const proxy = {
    fetch: (path: string, init?: RequestInit) =>
      fetch(url + path, { ...init, headers: survivor.headers }),
  };

  // With default buffering, the first words still arrive before the last exist.
  const rest = gate();
  model.enqueue({ text: ["Early ", "late."], pauseUntil: rest.opened });
  let streamed = "";
  for await (const piece of (await postChat(proxy, "early", "Hello")).body!) {
    streamed += Buffer.from(piece).toString();
    if (streamed.includes("Early")) rest.open();
  }

  model.always(({ question, results }) => {
    model.requests.length = 0;
    // After an interrupted turn, the earlier questions come along as a recap.
    const word = [...question.matchAll(/Revenue for (w[a-j]+)\?/g)].at(-1)?.[1];
    if (!word) return { text: "So far", ending: "hang" };
    return results.length ? { text: `Answer for ${word}.` } : { calls: [sqlCall(REVENUE_SQL)] };
  });

  const finished = new Map<string, { chatId: string; word: string }>();
  const chatIds = new Set<string>();
  const timeToKill = gate();
  let asked = 0;
  let broken = 0;
  let started = 1; // The turn that follows the one that the crash is sure to catch.

  async function askUntilFinished(chatId: string) {
    for (let attempt = 0; attempt < 50; attempt++) {
      const word = wordFor(asked++);
      const chunks = await postChat(proxy, chatId, `Revenue for ${word}?`)
        .then((response) => response.text())
        .then(parseChunks, (): Json[] => []);
      if (chunks.at(-1)?.type === "finish") {
        finished.set(chunks[0].messageId, { chatId, word });
        if (finished.size === KILL_AFTER) timeToKill.open();
        return;
      }
      broken++;
      await sleep(50);
    }
    throw new Error(`Chat ${chatId} does not go on`);
  }

  async function client(number: number) {
    for (let turn = 0; started < TURNS; turn++) {
      const chatId = `chat-${number}-${Math.floor(turn / TURNS_PER_CHAT)}`;
      started++;
      chatIds.add(chatId);
      await askUntilFinished(chatId);
    }
  }

  /** Kills it in the middle of a turn for certain, whatever else it is doing. */
  async function crash() {
    await timeToKill.opened;
    (await postChat(victim, "doomed", "Hang")).text().catch(() => {});
    await victim.kill();
    const restarted = await testServer({ env: { ...env, PORT: String(victim.port) } });
    chatIds.add("doomed");
    await askUntilFinished("doomed");
    return restarted;
  }

  const clients = Array.from({ length: CLIENTS }, (_, number) => client(number));
  const [restarted] = await Promise.all([crash(), ...clients]);

  const stored = new Map<string, Json>();
  const questions: string[] = [];
  let interrupted = 0;
  for (const chatId of chatIds) {
    const messages = await storedMessages(restarted, chatId);
    for (let at = 0; at < messages.length; at += 2) {
      const answer = messages[at + 1];
      questions.push(proseOf(messages[at]));
      interrupted += Number(/interrupted/.test(answer.metadata.error?.message));
      stored.set(answer.id, {
        chatId,
        question: proseOf(messages[at]),
        answer: proseOf(answer),
        rows: partsOf(answer, "tool-executeSQL")[0]?.output.rows,
        status: answer.metadata.status,
      });
    }
  }

  expect(finished.size).toBe(TURNS);
  for (const [id, { chatId, word }] of finished) {
    expect(stored.get(id)).toEqual({
      chatId,
      question: `Revenue for ${word}?`,
      answer: `Answer for ${word}.`,
      rows: REVENUE_ROWS,
      status: "complete",
    });
  }
  expect(new Set(questions).size).toBe(questions.length);
  expect(interrupted).toBeGreaterThan(0);
  // Only the requests that the crash caught may break, and the restarted replica takes its share.
  expect(broken).toBeLessThanOrEqual(CLIENTS);
  expect(await (await restarted.fetch("/metrics")).text()).toMatch(
    /^assay_turn_seconds_count\{status="complete"\} [1-9]/m,
  );
  console.info(`${finished.size} turns finished, ${broken} broken off, ${interrupted} interrupted`);
});
