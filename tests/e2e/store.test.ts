/** Chats as they are stored, listed and found again after a restart. */
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runAssay } from "../support/assay.ts";
import {
  lastMessage,
  messagesOf,
  openChat,
  partsOf,
  proseOf,
  say,
  storedMessages,
} from "../support/chat.ts";
import { testFolder, testModel, testServer } from "../support/fixtures.ts";
import type { Json } from "../support/json.ts";
import { MODEL_KEY, protocols, sqlCall } from "../support/model.ts";
import { runProcess } from "../support/process.ts";
import { ENDLESS_SQL, REVENUE_SQL, revenueChartCall, useShop } from "../support/shop.ts";

const shop = useShop();

test.each(protocols)("a chat on %s carries on after a crash", async (protocol) => {
  const home = testFolder();
  const { model, server, chat, settings } = await shop.start({ protocol, home });
  model.enqueue(
    { reasoning: "Sum by month.", calls: [sqlCall(REVENUE_SQL)] },
    { text: "March leads." },
    { calls: [revenueChartCall, sqlCall("SELECT 1")] },
    { text: "Drawn." },
  );
  await say(chat, "Revenue by month?");

  await server.kill();
  const restarted = await testServer({ env: settings, home });

  const messages = await storedMessages(restarted, chat.id);
  expect(messages).toEqual(messagesOf(chat));
  const reply = await say(openChat(restarted, { id: chat.id, messages }), "Chart that");
  expect(partsOf(reply, "tool-generateChart")[0].output.result).toBe("r1");
  expect(partsOf(reply, "tool-executeSQL")[0].output.id).toBe("r2");
  const [, before, after] = model.requests;
  expect(after.entries.slice(0, before.entries.length)).toEqual(before.entries);
});

test.each([
  ["anthropic", "responses"],
  ["responses", "completions"],
  ["completions", "anthropic"],
] as const)("a chat begun on %s carries on with %s", async (from, to) => {
  const home = testFolder();
  const { model, server, chat } = await shop.start({ protocol: from, home });
  model.enqueue(
    { reasoning: "Sum by month.", calls: [sqlCall(REVENUE_SQL)] },
    { text: "March leads." },
  );
  await say(chat, "Revenue by month?");
  await server.stop();

  const next = await shop.start({ protocol: to, home });
  next.model.enqueue({ text: "February." });

  expect(proseOf(await say(openChat(next.server, { id: chat.id }), "And the worst?"))).toBe(
    "February.",
  );
  expect(next.model.requests[0].raw).toContain("March leads.");
});

test("a chat with signed reasoning carries on after the catalog changes", async () => {
  const home = testFolder();
  const { model, server, chat, settings } = await shop.start({ home });
  model.always({ reasoning: "Hm.", text: "Fine." });
  await say(chat, "Hello");
  await server.stop();

  await shop.database().query("COMMENT ON TABLE orders IS 'One row for each purchase'");
  const restarted = await testServer({ env: settings, home });

  expect(proseOf(await say(openChat(restarted, { id: chat.id }), "Again"))).toBe("Fine.");
});

describe("a turn that is running when the server goes down", () => {
  test("is stopped and stored on SIGTERM, and its query ends", async () => {
    const home = testFolder();
    const { model, server, chat, settings } = await shop.start({ home });
    model.enqueue({ text: "Counting.", calls: [sqlCall(ENDLESS_SQL)] });
    const sent = chat.sendMessage({ text: "Count for ever" });
    await shop.expectLongQueries(1);

    await server.stop();
    await sent;

    await shop.expectLongQueries(0);
    const messages = await storedMessages(await testServer({ env: settings, home }), chat.id);
    expect(messages.map(proseOf)).toEqual(["Count for ever", "Counting."]);
    expect(messages[1].metadata.status).toBe("stopped");
  });

  test("does not block its chat after a crash", async () => {
    const home = testFolder();
    const { model, server, chat, settings } = await shop.start({ home });
    model.enqueue({ text: "Earlier." }, { text: "So far", ending: "hang" }, { text: "Back." });
    await say(chat, "First");
    void chat.sendMessage({ text: "Second" });
    await expect.poll(() => proseOf(lastMessage(chat))).toBe("So far");

    await server.kill();
    const restarted = await testServer({ env: settings, home });

    expect((await restarted.get(`/api/chat/${chat.id}/stream`)).status).toBe(204);
    expect(proseOf(await say(openChat(restarted, { id: chat.id }), "Third"))).toBe("Back.");
    expect(model.requests[2].raw).toContain("Earlier.");
  });
});

test("chats are listed newest first, in pages", async () => {
  const { model, server } = await shop.start();
  model.always({ text: "Fine." });
  for (const chatId of ["a", "b", "c", "a"]) {
    await server.post("/api/ask", { chatId, question: `About ${chatId}` });
  }
  const page = async (query: string) => {
    const { chats, more } = (await server.get(`/api/chats${query}`)).body;
    return [chats.map((chat: Json) => chat.id).join(""), more];
  };

  expect(await page("")).toEqual(["acb", false]);
  expect(await page("?limit=2")).toEqual(["ac", true]);
  expect(await page("?limit=2&offset=1")).toEqual(["cb", false]);
  expect((await server.get("/api/chats")).body.chats[0]).toEqual({
    id: "a",
    title: "About a",
    source: "default",
    shared: false,
    updatedAt: expect.stringMatching(/^\d{4}-\d\d-\d\dT[\d:.]+Z$/),
  });
});

test("a question is stored as it was written, and its title is cut between characters", async () => {
  const { model, server, chat } = await shop.start();
  model.always({ text: "Fine." });
  const question = `a${"😀".repeat(300)}'); DROP TABLE chats; --\r\n"\\ <b>\u2028`;

  await say(chat, question);

  const { title, messages } = (await server.get(`/api/chats/${chat.id}`)).body;
  expect(proseOf(messages[0])).toBe(question);
  expect(title).toMatch(/^a😀+(…|\.\.\.)$/u);
});

test("a deleted chat is gone, for the model too", async () => {
  const { model, server, chat } = await shop.start();
  model.always({ text: "Fine." });
  await say(chat, "A private matter");

  expect((await server.fetch(`/api/chats/${chat.id}`, { method: "DELETE" })).status).toBe(204);

  expect((await server.get(`/api/chats/${chat.id}`)).status).toBe(404);
  expect((await server.get("/api/chats")).body.chats).toEqual([]);
  await say(chat, "Something else");
  expect(model.requests[1].raw).not.toContain("A private matter");
});

test("deleting a chat stops its turn, which does not bring it back", async () => {
  const { model, server, chat } = await shop.start();
  model.enqueue({ calls: [sqlCall(ENDLESS_SQL)] });
  const sent = chat.sendMessage({ text: "Count for ever" });
  await shop.expectLongQueries(1);

  expect((await server.fetch(`/api/chats/${chat.id}`, { method: "DELETE" })).status).toBe(204);
  await sent;

  await shop.expectLongQueries(0);
  expect((await server.get("/api/chats")).body.chats).toEqual([]);
});

test("the default store is private to its user and holds no model key", async () => {
  const home = testFolder();
  const { model, chat } = await shop.start({ home, env: { ASSAY_STORE: undefined } });
  model.always({ text: "A memorable answer" });
  await say(chat, "Hello");

  const files = readdirSync(join(home, "state"), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

  const content = files.map((file) => readFileSync(file, "latin1")).join("");
  expect(content).toContain("A memorable answer");
  expect(content).not.toContain(MODEL_KEY);
  for (const file of files) expect(statSync(file).mode & 0o077, file).toBe(0);
});

test("the command line and a running server share one store", async () => {
  const home = testFolder();
  const model = await testModel();
  model.always({ text: "Fine." });
  const options = { home, env: { ...shop.env(), ...model.env } };
  const server = await testServer(options);

  const { chatId } = JSON.parse((await runAssay(["ask", "--json", "Hello"], options)).stdout);

  expect((await storedMessages(server, chatId)).map(proseOf)).toEqual(["Hello", "Fine."]);
});

describe("a store that cannot be used is named and left alone", () => {
  async function expectRefusal(file: string, reason: RegExp) {
    const before = readFileSync(file);
    const { status, stderr } = await runAssay(["serve"], {
      env: { ...shop.env(), ASSAY_STORE: `sqlite:${file}` },
    });
    expect(status).toBe(1);
    expect(stderr).toContain(file);
    expect(stderr).toMatch(reason);
    expect(readFileSync(file).equals(before)).toBe(true);
  }

  test("when it is not a database", async () => {
    const folder = testFolder({ "notes.txt": "Not a database at all.\n".repeat(100) });
    await expectRefusal(join(folder, "notes.txt"), /not a database/);
  });

  test("when a newer version wrote it", async () => {
    const file = join(testFolder(), "store.db");
    const { server } = await shop.start({ env: { ASSAY_STORE: `sqlite:${file}` } });
    await server.stop();
    expect(
      (await runProcess("sqlite3", [file, "UPDATE assay_schema SET version = 9999"])).status,
    ).toBe(0);

    await expectRefusal(file, /newer/);
  });
});

test("a client that reuses one message id loses no turn by asking its first question again", async () => {
  const { model, server } = await shop.start();
  model.always({ text: "Fine." });

  for (const text of ["Sales?", "Costs?", "Sales?"]) {
    const messages = [{ id: "1", role: "user", parts: [{ type: "text", text }] }];
    const body = JSON.stringify({ id: "c", messages });
    await (await server.fetch("/api/chat", { method: "POST", body })).text();
  }

  const questions = (await storedMessages(server, "c")).filter(({ role }) => role === "user");
  expect(questions.map(proseOf)).toEqual(["Sales?", "Costs?", "Sales?"]);
});
