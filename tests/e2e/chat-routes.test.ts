/** Searching, renaming, sharing and rating chats, and whose they are. */
import { expect, test } from "vitest";
import { type Caller, makeUser, withToken } from "../support/accounts.ts";
import { postChat, proseOf, storedMessages } from "../support/chat.ts";
import { testDatabase } from "../support/fixtures.ts";
import type { Json } from "../support/json.ts";
import { sqlCall } from "../support/model.ts";
import { uniqueName } from "../support/postgres.ts";
import { testReplicas } from "../support/replicas.ts";
import { REVENUE_SQL, useShop } from "../support/shop.ts";

const shop = useShop();

async function start() {
  const { model, server } = await shop.start();
  model.always({ text: "Fine." });
  return { model, server, owner: await makeUser(server), admin: withToken(server, server.token) };
}

const ask = (caller: Caller, chatId: string, question: string, more = {}) =>
  caller.post("/api/ask", { chatId, question, ...more });

test("a search finds titles and questions in any letter case, and only the user's own", async () => {
  const { owner, admin } = await start();
  await ask(owner, "a", "Umsatz in der GROSSEN Straße?");
  await ask(owner, "b", "Costs?");
  await ask(owner, "b", "Is ΚΌΣΤΟΣ up 5%?");
  await ask(admin, "c", "Costs?");
  await owner.send("PATCH", "/api/chats/a", { title: "Émile's numbers" });
  const search = async (q: string) => {
    const { chats } = (await owner.get(`/api/chats?q=${encodeURIComponent(q)}`)).body;
    return chats.map(({ id }: Json) => id).join("");
  };

  const wanted = { "großen STRASSE": "a", "éMILE'S": "a", κόστος: "b", " costs ": "b" };
  const literal = { "%": "b", _: "", "\\": "", Fine: "", "": "ba" };
  for (const [q, ids] of Object.entries({ ...wanted, ...literal })) {
    expect(await search(q), q).toBe(ids);
  }
  for (const q of ["%00", "%ff", "a".repeat(501)]) {
    expect((await owner.get(`/api/chats?q=${q}`)).status, q).toBe(400);
  }
});

test("a chosen title outlasts a retry of the first question, and a bad change is refused", async () => {
  const { owner } = await start();
  const edit = async (text: string) => {
    const messages = [{ id: "m", role: "user", parts: [{ type: "text", text }] }];
    const body = JSON.stringify({ id: "c", messages, messageId: "m" });
    await (await owner.fetch("/api/chat", { method: "POST", body })).text();
    return (await owner.get("/api/chats/c")).body.title;
  };
  await edit("First");
  expect(await edit("Second")).toBe("Second");

  const { body } = await owner.send("PATCH", "/api/chats/c", { title: " Mine " });

  expect(body).toEqual({ id: "c", title: "Mine", source: "default", shared: false });
  expect(await edit("Third")).toBe("Mine");
  const titles = ["", " ", 1, "a\nb", "é".repeat(201)];
  for (const change of [{}, { shared: "true" }, ...titles.map((title) => ({ title }))]) {
    expect((await owner.send("PATCH", "/api/chats/c", change)).status).toBe(400);
  }
});

test("feedback comes back with its message, is audited, and can be withdrawn", async () => {
  const { server, owner } = await start();
  await ask(owner, "c", "Hello");
  const answer = async () => (await storedMessages(owner, "c"))[1];
  const messageId = (await answer()).id;
  const rate = async (body: object) =>
    (await owner.post("/api/chats/c/feedback", { messageId, ...body })).status;

  expect(await rate({ rating: "down", comment: 'Too "short"' })).toBe(204);
  expect((await answer()).metadata.feedback).toEqual({ rating: "down", comment: 'Too "short"' });
  expect(await rate({ rating: null })).toBe(204);
  expect((await answer()).metadata).not.toHaveProperty("feedback");

  expect(await rate({ rating: "up", messageId: "other" })).toBe(404);
  for (const bad of [{}, { rating: "UP" }, { rating: "up", comment: "a".repeat(4001) }]) {
    expect(await rate(bad)).toBe(400);
  }
  await expect
    .poll(async () => (await server.get("/api/audit?action=feedback")).body.entries)
    .toMatchObject([
      { user: owner.name, chat: "c", subject: "Hello", detail: "withdrawn" },
      { source: "default", detail: 'down: Too "short"' },
    ]);
});

test("sharing lets others read, and nothing more, on any replica", async () => {
  const { model, replicas } = await testReplicas({ ...shop.env(), ASSAY_APPROVAL: "always" });
  const owner = await makeUser(replicas[0]);
  const { token } = await makeUser(replicas[0], { role: "administrator" });
  const readers = replicas.map((replica) => withToken(replica, token));
  model.enqueue({ calls: [sqlCall(REVENUE_SQL)] }, { text: "So far", ending: "hang" });
  const paused = (await ask(owner, "c", "Revenue?")).body;
  const approvals = paused.approvals.map(({ id }: Json) => ({ id, approved: true }));
  const messageId = (await storedMessages(owner, "c"))[1].id;
  await owner.post("/api/chats/c/feedback", { messageId, rating: "up" });
  expect((await readers[1].get("/api/chats/c")).status).toBe(404);

  await owner.send("PATCH", "/api/chats/c", { shared: true });

  const { body } = await readers[1].get("/api/chats/c");
  expect(body).toMatchObject({ shared: true, mine: false, source: "default" });
  expect(body.messages[1].metadata).not.toHaveProperty("feedback");
  expect((await owner.get("/api/chats/c")).body.mine).toBe(true);
  expect((await readers[1].post("/api/ask", { chatId: "c", approvals })).status).toBe(404);
  const running = owner.post("/api/ask", { chatId: "c", approvals });
  await expect.poll(() => model.requests.length).toBe(2);
  for (const reader of readers) {
    const refused = [
      await ask(reader, "c", "Mine now"),
      await postChat(reader, "c", "Mine now"),
      await reader.send("PATCH", "/api/chats/c", { shared: false }),
      await reader.post("/api/chats/c/feedback", { messageId, rating: "down" }),
      await reader.send("DELETE", "/api/chats/c"),
    ];
    expect(refused.map(({ status }) => status)).toEqual([404, 404, 404, 404, 404]);
    expect((await reader.get("/api/chat/c/stream")).status).toBe(204);
    expect((await reader.post("/api/chat/c/stop")).body).toEqual({ stopped: false });
    expect((await reader.get("/api/chats")).body.chats).toEqual([]);
  }
  expect((await owner.post("/api/chat/c/stop")).body).toEqual({ stopped: true });
  await running;

  await owner.send("PATCH", "/api/chats/c", { shared: false });
  expect((await readers[0].get("/api/chats/c")).status).toBe(404);
});

test("a shared chat is for readers with its source and its author's database role", async () => {
  const { server, owner, admin } = await start();
  const databaseRole = uniqueName("analyst");
  await shop
    .database()
    .query(`CREATE ROLE ${databaseRole}; GRANT SELECT ON orders TO ${databaseRole}`);
  const mapped = await makeUser(server, { databaseRole });
  const peer = await makeUser(server, { databaseRole });
  const outsider = await makeUser(server, { sources: [] });
  for (const [author, id] of [
    [owner, "plain"],
    [mapped, "mapped"],
  ] as const) {
    expect((await ask(author, id, "Hello")).status).toBe(200);
    await author.send("PATCH", `/api/chats/${id}`, { shared: true });
  }
  const reads = (id: string) =>
    Promise.all(
      [admin, peer, outsider].map(async (reader) => (await reader.get(`/api/chats/${id}`)).status),
    );

  expect(await reads("plain")).toEqual([200, 404, 404]);
  expect(await reads("mapped")).toEqual([404, 200, 404]);

  // Its earlier rows were read without the role.
  await admin.send("PATCH", `/api/users/${owner.name}`, { databaseRole });
  await ask(owner, "plain", "Again");
  expect(await reads("plain")).toEqual([404, 404, 404]);
  expect((await storedMessages(owner, "plain")).map(proseOf)).toHaveLength(4);
});

test("a chat keeps to its source, through an approval, while its owner may use it", async () => {
  const other = await testDatabase({ sql: "CREATE TABLE pets AS SELECT 'Rex' AS name" });
  const { model, server } = await shop.start({
    env: {
      ASSAY_APPROVAL: "always",
      ASSAY_ALLOWED_HOSTS: "127.0.0.1",
      ASSAY_SECRET_KEY: "a key that is long enough to seal a connection",
    },
  });
  await server.post("/api/connections", { name: "other", url: other.url });
  const owner = await makeUser(server);
  model.enqueue({ text: "Fine." }, { calls: [sqlCall("SELECT name FROM pets")] }, { text: "Rex." });
  await ask(owner, "c", "Hello", { source: "other" });

  const paused = (await ask(owner, "c", "Which pets?")).body;
  const approvals = paused.approvals.map(({ id }: Json) => ({ id, approved: true }));
  const approve = (more = {}) => owner.post("/api/ask", { chatId: "c", approvals, ...more });
  for (const refused of [
    await ask(owner, "c", "And here?", { source: "default" }),
    await approve({ source: "default" }),
  ]) {
    expect([refused.status, refused.body.error.message]).toEqual([
      400,
      "this chat is about the source other, not default",
    ]);
  }
  expect((await approve()).body.results[0].rows).toEqual([["Rex"]]);

  const admin = withToken(server, server.token);
  await admin.send("PATCH", `/api/users/${owner.name}`, { sources: ["default"] });
  expect((await ask(owner, "c", "Still?")).body.error.message).toContain("no longer yours");
  const { source, messages } = (await owner.get("/api/chats/c")).body;
  expect([source, messages.length]).toEqual(["other", 4]);
});
