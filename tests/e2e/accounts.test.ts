/** Users, their roles, passwords, sessions and tokens, through the API. */
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Caller, makeUser, signIn, withHeaders, withToken } from "../support/accounts.ts";
import { startServer } from "../support/assay.ts";
import { testServer } from "../support/fixtures.ts";
import { makeFolder, removeFolder } from "../support/folder.ts";
import type { Json } from "../support/json.ts";
import { runProcess } from "../support/process.ts";
import { switchedStore } from "../support/store.ts";

const password = "correct horse battery";
const home = makeFolder();
let admin: Caller;

beforeAll(async () => {
  const server = await startServer({ home });
  admin = withToken(server, server.token);
});
afterAll(async () => {
  await admin.stop();
  removeFolder(home);
});

const statusOf = async (caller: Caller) => (await caller.get("/api/me")).status;
const change = (name: string, fields: object) => admin.send("PATCH", `/api/users/${name}`, fields);
const attempt = (name: string, guess: string) =>
  withHeaders(admin).post("/api/signin", { name, password: guess });

async function everythingStored(): Promise<string> {
  const url = switchedStore(home);
  if (url) return (await runProcess("pg_dump", [url])).stdout;
  return ["store.db", "store.db-wal"]
    .map((file) => readFileSync(join(home, "state/assay", file), "latin1"))
    .join();
}

describe("a user", () => {
  test("is a viewer unless told otherwise, and sees their own settings", async () => {
    const fields = { sources: ["default"], databaseRole: "Sales", dailyTokens: 5000 };
    const user = await makeUser(admin, { name: "Ada@Example.com", ...fields });

    expect((await user.get("/api/me")).body).toEqual({
      name: "ada@example.com",
      role: "viewer",
      ...fields,
      hasPassword: false,
      signedInBy: "token",
    });
    expect((await admin.post("/api/users", { name: "ADA@example.com" })).status).toBe(409);
    expect((await change("ada%40example.com", { sources: null })).body).toMatchObject({
      ...fields,
      sources: null,
    });
  });

  test("may do what their role allows, from the moment it changes", async () => {
    const user = await makeUser(admin);
    const statuses = async () => [
      (await user.get("/api/chats")).status,
      (await user.post("/api/sql", { sql: "SELECT 1" })).status,
      (await user.get("/api/users")).status,
    ];

    expect(await statuses()).toEqual([200, 403, 403]);
    await change(user.name, { role: "editor" });
    expect(await statuses()).toEqual([200, 200, 403]);
    await change(user.name, { role: "viewer" });
    expect(await statuses()).toEqual([200, 403, 403]);
  });

  test("who loses a right while their request's body is on its way is refused", async () => {
    const user = await makeUser(admin, { role: "editor" });
    const headers = { ...user.headers, expect: "100-continue" };
    const slow = request(`${admin.url}/api/sql`, { method: "POST", headers });
    await once(slow, "continue");

    await change(user.name, { role: "viewer" });
    const [response] = await once(slow.end('{"sql": "SELECT 1"}'), "response");

    expect(response.resume().statusCode).toBe(403);
  });

  test.each([
    [{}, 'needs a "name"'],
    [{ name: "two words" }, "ASCII letters"],
    [{ name: "Admin" }, "ASSAY_TOKEN"],
    [{ name: "a", role: "owner" }, "viewer, editor or administrator"],
    [{ name: "a", password: "too short" }, "12 characters"],
    [{ name: "a", password: 123456789012345 }, "12 characters"],
    [{ name: "a", source: ["default"] }, "Did you mean sources?"],
    [{ name: "a", sources: "default" }, "a list"],
    [{ name: "a", databaseRole: "r".repeat(64) }, "63 bytes"],
    [{ name: "a", databaseRole: "none" }, "no role called none"],
    [{ name: "a", dailyTokens: -1 }, "whole number"],
    [{ name: "a", disabled: "yes" }, "true or false"],
  ])("is not made from %j", async (fields, cause) => {
    const { status, body } = await admin.post("/api/users", fields);

    expect(status).toBe(400);
    expect(`${body.error.message} ${body.error.hint}`).toContain(cause);
  });

  test("who is disabled is refused, and gets back their tokens but not their sessions", async () => {
    const user = await makeUser(admin, { password });
    const session = await signIn(admin, { name: user.name, password });

    await change(user.name, { disabled: true });
    expect([await statusOf(user), await statusOf(session)]).toEqual([401, 401]);
    expect((await attempt(user.name, password)).status).toBe(401);

    await change(user.name, { disabled: false });
    expect([await statusOf(user), await statusOf(session)]).toEqual([200, 401]);
  });

  test("who is removed leaves nothing to a new user of the name", async () => {
    const old = await makeUser(admin, { role: "editor" });
    const session = await signIn(admin, { token: old.token });
    const { chatId } = (await old.post("/api/ask", { question: "Top products" })).body;
    expect((await old.get(`/api/chats/${chatId}`)).status).toBe(200);

    expect((await admin.send("DELETE", `/api/users/${old.name}`)).status).toBe(204);
    const heir = await makeUser(admin, { name: old.name });

    expect([await statusOf(old), await statusOf(session)]).toEqual([401, 401]);
    expect((await heir.get("/api/me")).body.role).toBe("viewer");
    expect((await heir.get(`/api/chats/${chatId}`)).status).toBe(404);
    expect((await heir.get("/api/usage")).body.usage).toEqual([]);
    expect((await heir.get("/api/tokens")).body.tokens).toHaveLength(1);
  });
});

describe("a password", () => {
  test("that is wrong gets the same reply whether or not the user exists", async () => {
    const [known, without] = [await makeUser(admin, { password }), await makeUser(admin)];

    const replies = await Promise.all([
      attempt(known.name, "not the password"),
      attempt(without.name, ""),
      attempt("nobody", password),
    ]);

    for (const { status, body, headers } of replies) {
      expect([status, headers.getSetCookie()]).toEqual([401, []]);
      expect(body).toEqual(replies[0].body);
    }
  });

  test("changed by its user ends their other sessions", async () => {
    const { name } = await makeUser(admin, { password });
    const here = await signIn(admin, { name: name.toUpperCase(), password });
    const there = await signIn(admin, { name, password });
    const wanted = "a quite different phrase";

    const wrong = await here.post("/api/me/password", { current: "a guess", password: wanted });
    const right = await here.post("/api/me/password", { current: password, password: wanted });

    expect([wrong.status, right.status]).toEqual([403, 204]);
    expect([await statusOf(here), await statusOf(there)]).toEqual([200, 401]);
    expect((await attempt(name, password)).status).toBe(401);
    expect((await attempt(name, wanted)).status).toBe(204);
  });

  test("signs in only from the server's own page", async () => {
    const other = withHeaders(admin, { origin: "https://other.example" });

    expect((await other.post("/api/signin", { name: "ada", password })).status).toBe(403);
  });
});

test("signing out ends that session on the server, and no other", async () => {
  const { token } = await makeUser(admin);
  const [one, other] = [await signIn(admin, { token }), await signIn(admin, { token })];

  expect((await one.post("/api/signout")).status).toBe(204);

  expect([await statusOf(one), await statusOf(other)]).toEqual([401, 200]);
});

describe("a token", () => {
  test("is shown once, and revoked along with the sessions begun with it", async () => {
    const user = await makeUser(admin);
    const made = (await user.post("/api/tokens", { label: "laptop" })).body;
    const session = await signIn(admin, { token: made.token });
    const { token, ...listed } = made;
    expect((await user.get("/api/tokens")).body.tokens[1]).toEqual(listed);

    expect((await user.send("DELETE", `/api/tokens/${made.id}`)).status).toBe(204);

    expect(await Promise.all([withToken(admin, token), session, user].map(statusOf))).toEqual([
      401, 401, 200,
    ]);
  });

  test("of another user is for administrators alone", async () => {
    const [owner, other] = [await makeUser(admin), await makeUser(admin, { role: "editor" })];
    const idsFor = async (caller: Caller) =>
      (await caller.get("/api/tokens")).body.tokens.map(({ id }: Json) => id);

    expect(await idsFor(other)).toEqual([other.tokenId]);
    expect((await other.send("DELETE", `/api/tokens/${owner.tokenId}`)).status).toBe(404);
    for (const user of [owner.name, "nobody"])
      expect((await other.post("/api/tokens", { user })).status).toBe(403);
    expect(await idsFor(admin)).toContain(owner.tokenId);
    expect((await admin.send("DELETE", `/api/tokens/${owner.tokenId}`)).status).toBe(204);
  });

  test("is no cookie and no sign-in link, and a cookie is no token", async () => {
    const { token } = await makeUser(admin);
    const [cookieName, secret] = (await signIn(admin, { token })).headers.cookie.split("=");

    const link = await fetch(`${admin.url}/signin?token=${token}`, { redirect: "manual" });

    expect(link.headers.getSetCookie()).toEqual([]);
    expect(await statusOf(withToken(admin, secret))).toBe(401);
    expect(await statusOf(withHeaders(admin, { cookie: `${cookieName}=${token}` }))).toBe(401);
  });

  test("that is wrong gets 401, however many come at once", async () => {
    const wrong = Array.from({ length: 200 }, (_, i) => withToken(admin, `assay_${i}`));

    expect(new Set(await Promise.all(wrong.map(statusOf)))).toEqual(new Set([401]));
  });
});

test("the audit log tells the story, and the store holds no secret", async () => {
  const user = await makeUser(admin, { password });
  const typo = "my password in the wrong box";
  await attempt(user.name, "not the password");
  await attempt(typo, "");
  const session = await signIn(admin, { name: user.name, password });
  await session.post("/api/signout");
  await change(user.name, { role: "editor" });

  const { entries } = (await admin.get("/api/audit")).body;
  const story = entries.filter(({ subject }: Json) => subject === user.name).reverse();
  expect(story.map(({ user, action, verdict }: Json) => `${user} ${action} ${verdict}`)).toEqual([
    "admin user.create ok",
    "admin token.create ok",
    `${user.name} signin unauthorized`,
    `${user.name} signin ok`,
    `${user.name} signout ok`,
    "admin user.change ok",
  ]);
  const stored = await everythingStored();
  expect(stored).toContain("$argon2id$");
  const cookie = /=(\w+)/.exec(session.headers.cookie)![1];
  for (const secret of [password, typo, user.token, admin.token, cookie])
    expect(stored.includes(secret), secret).toBe(false);
});

test("the last administrator cannot be locked out", async () => {
  const server = await testServer();
  const last = await makeUser(server, { role: "administrator" });
  const path = `/api/users/${last.name}`;

  for (const refused of [
    await last.send("PATCH", path, { role: "editor" }),
    await last.send("PATCH", path, { disabled: true }),
    await last.send("DELETE", path),
    await last.send("DELETE", `/api/tokens/${last.tokenId}`),
  ])
    expect(refused.status).toBe(409);

  const second = await makeUser(last, { role: "administrator" });
  const removals = await Promise.all([
    last.send("DELETE", `/api/users/${second.name}`),
    second.send("DELETE", path),
  ]);
  expect(removals.filter(({ status }) => status === 204)).toHaveLength(1);
});
