/** Rights that end while a turn is running, or while a replica cannot hear of it. */
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { makeUser, withToken } from "../support/accounts.ts";
import type { Server } from "../support/assay.ts";
import { parseChunks, postChat } from "../support/chat.ts";
import { testModel, testServer } from "../support/fixtures.ts";
import { call, overHttp } from "../support/mcp.ts";
import { gate, testReplicas } from "../support/replicas.ts";
import { useShop } from "../support/shop.ts";

const shop = useShop();
const statusOf = async (caller: Server) => (await caller.get("/api/me")).status;

test("a turn stops when its user loses any reach, and not when they gain some", async () => {
  const { model, replicas } = await testReplicas(shop.env());
  const [one, two] = replicas.map((replica) => withToken(replica, replica.token));
  const rest = gate();
  model.always({ text: ["So ", "far."], pauseUntil: rest.opened });
  async function endingAfter(method: string, change?: object) {
    const user = await makeUser(one, { sources: ["default"] });
    const stream = (await postChat(user, user.name, "Well?")).text();
    expect((await two.send(method, `/api/users/${user.name}`, change)).status).toBeLessThan(300);
    return { ending: stream.then((text) => parseChunks(text).at(-1).type) };
  }

  const gainer = await endingAfter("PATCH", { sources: null, role: "editor" });
  const losers = await Promise.all([
    endingAfter("PATCH", { disabled: true }),
    endingAfter("PATCH", { sources: ["other"] }),
    endingAfter("PATCH", { databaseRole: "other" }),
  ]);

  for (const { ending } of losers) expect(await ending).toBe("abort");
  rest.open();
  expect(await gainer.ending).toBe("finish");
});

test("a replica that is cut off vouches for no user, and does not outstay its grace", async () => {
  const { model, store, replicas } = await testReplicas(shop.env(), 1);
  const [server] = replicas;
  const user = await makeUser(server);
  model.always({ text: "So far", ending: "hang" });
  const stream = (await postChat(user, "c", "Well?")).text().catch(() => "");

  await shop.database().query(`ALTER DATABASE ${store.name} ALLOW_CONNECTIONS false;
    SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '${store.name}'`);

  await expect.poll(() => statusOf(user)).toBe(503);
  expect(await statusOf(server)).toBe(200);
  await expect(server.stop()).rejects.toThrow(/ended with 1:[^]*exiting without/);
  expect(await stream).not.toContain('"finish"');
  await server.kill();
});

test("a replica that was frozen refuses a token that was revoked meanwhile", async () => {
  const { replicas } = await testReplicas(shop.env());
  const [frozen, other] = replicas;
  const [revoked, kept] = [await makeUser(frozen), await makeUser(frozen)];

  process.kill(frozen.pid, "SIGSTOP");
  await other.fetch(`/api/tokens/${revoked.tokenId}`, { method: "DELETE" });
  const statuses = Promise.all([revoked, kept].map(statusOf));
  await sleep(3100);
  process.kill(frozen.pid, "SIGCONT");

  expect(await statuses).toEqual([401, 200]);
});

test.each([
  ["POST", "/api/chat/c/stop", { stopped: true }],
  ["DELETE", "/api/chats/c", undefined],
])("%s %s ends a turn over MCP, for its owner alone", async (method, path, body) => {
  const model = await testModel();
  const server = await testServer({ env: model.env });
  const [user, other] = [await makeUser(server), await makeUser(server)];
  model.always({ text: "So far", ending: "hang" });
  const asking = call(await overHttp(user, "sdk"), "ask", { question: "Well?", chatId: "c" });
  await expect.poll(() => model.requests.length).toBe(1);

  await other.send(method, path);
  expect((await user.get("/api/chats/c")).body.running).toBe(true);
  expect((await user.send(method, path)).body).toEqual(body);

  expect((await asking).isError).toBe(true);
});
