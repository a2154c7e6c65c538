/** Rate limits, budgets and usage; and accounts as replicas on PostgreSQL share them. */
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Caller, makeUser, signIn, withHeaders, withToken } from "../support/accounts.ts";
import { type Server, startServer } from "../support/assay.ts";
import { chatRequest } from "../support/chat.ts";
import { testModel, testServer } from "../support/fixtures.ts";
import { call, overHttp } from "../support/mcp.ts";
import { type MockModel, startModel } from "../support/model.ts";
import { USAGE } from "../support/model/protocol.ts";
import { createDatabase, type Database } from "../support/postgres.ts";

const TURN_TOKENS = USAGE.inputTokens + USAGE.outputTokens;
const PATIENT = { timeout: 15_000 };

const ask = (caller: Server) => caller.post("/api/ask", { question: "Hello?" });
const statusOf = async (caller: Server) => (await caller.get("/api/me")).status;
const answers = (count: number) => Array.from({ length: count }, () => ({ text: "Hello." }));

test("a user's turns are limited alike over the API, the chat and MCP", async () => {
  const model = await testModel();
  const server = await testServer({ env: { ...model.env, ASSAY_RATE_LIMIT: "1" } });
  const [user, other] = [await makeUser(server), await makeUser(server)];
  model.enqueue(...answers(2));
  expect((await ask(user)).status).toBe(200);

  for (const refused of [await ask(user), await user.post("/api/chat", chatRequest("a", "Hi"))]) {
    expect([refused.status, refused.body.error.code]).toEqual([429, "rate_limited"]);
    expect(refused.headers.get("retry-after")).toMatch(/^([1-5]?\d|60)$/);
  }
  const overMcp = await call(await overHttp(user, "sdk"), "ask", { question: "Hello?" });
  expect([overMcp.isError, overMcp.content[0].text]).toEqual([
    true,
    expect.stringContaining("1 a minute"),
  ]);
  expect((await ask(other)).status).toBe(200);
  expect(model.requests).toHaveLength(2);
});

test("a user's requests are limited across their tokens, and ASSAY_TOKEN's are not", async () => {
  const server = await testServer({ env: { ASSAY_REQUEST_LIMIT: "1" } });
  const user = await makeUser(server);
  const session = await signIn(server, { token: user.token });

  expect([await statusOf(user), await statusOf(session), await statusOf(server)]).toEqual([
    200, 429, 200,
  ]);
});

describe("on two replicas", () => {
  const token = "the-token-of-both-replicas";
  let store: Database, model: MockModel, one: Caller, two: Caller;
  const settings = () => ({
    env: {
      ...model.env,
      ASSAY_STORE: store.url,
      ASSAY_TOKEN: token,
      ASSAY_DAILY_TOKENS: `${2 * TURN_TOKENS}`,
    },
  });

  beforeAll(async () => {
    [store, model] = await Promise.all([createDatabase(), startModel()]);
    const start = async () => withToken(await startServer(settings()), token);
    [one, two] = await Promise.all([start(), start()]);
  });
  afterAll(async () => {
    await Promise.all([one.stop(), two.stop(), model.stop()]);
    await store.drop();
  });

  test("what is made on one works at once on the other, and what is ended soon stops", async () => {
    const user = await makeUser(one, { role: "editor" });
    const userThere = withToken(two, user.token);
    expect(await statusOf(userThere)).toBe(200);
    const session = await signIn(one, { token: user.token });
    const sessionThere = withHeaders(two, session.headers);
    expect(await statusOf(sessionThere)).toBe(200);

    await session.post("/api/signout");
    await one.send("PATCH", `/api/users/${user.name}`, { role: "viewer" });

    await expect
      .poll(async () => (await userThere.get("/api/me")).body.role, PATIENT)
      .toBe("viewer");
    expect(await statusOf(sessionThere)).toBe(401);
  });

  test("two administrators cannot remove each other", async () => {
    const role = "administrator";
    const [ada, bob] = [await makeUser(one, { role }), await makeUser(two, { role })];

    const replies = await Promise.all([
      ada.send("DELETE", `/api/users/${bob.name}`),
      bob.send("DELETE", `/api/users/${ada.name}`),
    ]);

    expect(replies.filter(({ status }) => status === 204)).toHaveLength(1);
  });

  test("a budget counts turns on both, and outlasts a restart and the chats", async () => {
    const [user, other] = [await makeUser(one), await makeUser(one)];
    const there = withToken(two, user.token);
    model.enqueue(...answers(4));
    await ask(other);
    for (const caller of [user, there]) {
      const { chatId } = (await ask(caller)).body;
      expect((await caller.send("DELETE", `/api/chats/${chatId}`)).status).toBe(204);
      await caller.get("/api/usage");
    }

    const refused = await ask(there);
    expect([refused.status, refused.body.error.message]).toEqual([
      429,
      expect.stringContaining(`budget of ${2 * TURN_TOKENS}`),
    ]);
    expect(Number(refused.headers.get("retry-after"))).toBeGreaterThan(0);
    const third = await testServer(settings());
    expect((await ask(withToken(third, user.token))).status).toBe(429);
    // Once a replica has heard of a later change, it has heard of the spending too.
    await two.send("PATCH", `/api/users/${other.name}`, { role: "editor" });
    await expect.poll(async () => (await other.get("/api/me")).body.role, PATIENT).toBe("editor");
    expect((await ask(user)).status).toBe(429);

    const { today, usage } = (await user.get("/api/usage")).body;
    expect(usage).toEqual([{ day: today, user: user.name, turns: 2, tokens: 2 * TURN_TOKENS }]);
    expect((await one.get("/api/usage")).body.usage).toHaveLength(2);

    await one.send("PATCH", `/api/users/${user.name}`, { dailyTokens: 0 });
    expect((await ask(user)).status).toBe(200);
  });
});
