/** How a token ends, and what ends with it. */
import { expect, test } from "vitest";
import { makeUser, signIn, withToken } from "../support/accounts.ts";
import { runAssay, type Server } from "../support/assay.ts";
import { parseChunks, postChat } from "../support/chat.ts";
import { testFolder, testModel, testServer } from "../support/fixtures.ts";
import { gate } from "../support/replicas.ts";

const DAY_MS = 86_400_000;
const statusOf = async (caller: Server) => (await caller.get("/api/me")).status;

test("a token expires, and its sessions with it", async () => {
  const server = await testServer();
  const user = await makeUser(server);
  const { token } = (await user.post("/api/tokens", { days: 3000 / DAY_MS })).body;
  const session = await signIn(server, { token });

  await expect.poll(() => statusOf(withToken(server, token))).toBe(401);

  expect(await statusOf(session)).toBe(401);
  expect((await user.get("/api/tokens")).body.tokens).toMatchObject([{ expiresAt: null }]);
});

test("neither a token nor its session can make one that outlasts it", async () => {
  const server = await testServer();
  const user = await makeUser(server);
  const { token, expiresAt } = (await user.post("/api/tokens", { days: 1 })).body;

  const heirs = [
    await withToken(server, token).post("/api/tokens", {}),
    await (await signIn(server, { token })).post("/api/tokens", { days: 9 }),
  ];

  expect(expiresAt).not.toBeNull();
  expect(heirs.map(({ body }) => body.expiresAt)).toEqual([expiresAt, expiresAt]);
});

test("a token that will expire is no session, so it outlasts being disabled", async () => {
  const home = testFolder();
  const server = await testServer({ home });
  const admin = withToken(server, server.token);
  const { name } = await makeUser(server);
  const { stdout } = await runAssay(["token", "create", name, "--days", "30", "--json"], { home });
  const { token, expiresAt } = JSON.parse(stdout);

  for (const disabled of [true, false])
    await admin.send("PATCH", `/api/users/${name}`, { disabled });

  expect(await statusOf(withToken(server, token))).toBe(200);
  expect(Math.round((Date.parse(expiresAt) - Date.now()) / DAY_MS)).toBe(30);
  expect((await runAssay(["token", "list"], { home })).stdout).toContain(
    `(expires ${expiresAt.slice(0, 10)})`,
  );
  for (const days of [0, -1, "30", 4000])
    expect((await admin.post("/api/tokens", { user: name, days })).status).toBe(400);
});

test("revoking a token stops the turns that it and its sessions began, and no others", async () => {
  const model = await testModel();
  const server = await testServer({ env: model.env });
  const user = await makeUser(server);
  const kept = withToken(server, (await user.post("/api/tokens", {})).body.token);
  const session = await signIn(server, { token: user.token });
  const rest = gate();
  model.always({ text: ["So ", "far."], pauseUntil: rest.opened });
  const replies = await Promise.all(
    [user, session, kept].map((caller, id) => postChat(caller, `c${id}`, "Well?")),
  );
  const endings = replies.map(async (reply) => parseChunks(await reply.text()).at(-1).type);

  await kept.send("DELETE", `/api/tokens/${user.tokenId}`);

  expect([await endings[0], await endings[1]]).toEqual(["abort", "abort"]);
  rest.open();
  expect(await endings[2]).toBe("finish");
});
