/** Single sign-on through a trusted proxy, and the throttles on signing in. */
import { once } from "node:events";
import { request } from "node:http";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { cookiesOf, makeUser, withHeaders } from "../support/accounts.ts";
import { runAssay, type Server, startServer } from "../support/assay.ts";
import { testServer } from "../support/fixtures.ts";

const HEADER = "X-Forwarded-User";
const proxied = {
  ASSAY_TRUSTED_PROXIES: "127.0.0.1, 10.1.0.0/16",
  ASSAY_PROXY_USER_HEADER: HEADER,
};
const password = "correct horse battery";

let server: Server;
beforeAll(async () => {
  server = await startServer({ env: proxied });
});
afterAll(() => server.stop());

const named = (name: string, to = server) => withHeaders(to, { [HEADER]: name });

describe("the proxy's header", () => {
  test("names a user who exists and is enabled", async () => {
    const { name } = await makeUser(server, { role: "editor" });

    expect((await named(name.toUpperCase()).get("/api/me")).body).toMatchObject({
      name,
      role: "editor",
      signedInBy: "proxy",
    });
    expect((await named("stranger").get("/api/me")).status).toBe(403);
    expect((await named("admin").get("/api/me")).status).toBe(403);
    expect((await named("").get("/api/me")).status).toBe(401);
  });

  test("earns another site's page nothing", async () => {
    const { name } = await makeUser(server, { role: "editor" });
    const run = (origin: string) =>
      withHeaders(server, { [HEADER]: name, origin }).post("/api/sql", { sql: "SELECT 1" });

    expect((await run(server.url)).status).toBe(200);
    expect((await run("https://other.example")).status).toBe(403);
  });

  test("is refused if there are two", async () => {
    const { name } = await makeUser(server);
    const twice = request(`${server.url}/api/me`, { headers: { [HEADER]: [name, name] } });

    const [response] = await once(twice.end(), "response");

    expect(response.resume().statusCode).toBe(400);
    expect((await named(`${name}, ${name}`).get("/api/me")).status).toBe(400);
  });

  test.each([
    ["it is not configured", { ASSAY_TRUSTED_PROXIES: "127.0.0.1" }],
    ["it comes from elsewhere", { ...proxied, ASSAY_TRUSTED_PROXIES: "10.1.0.0/16" }],
  ])("means nothing if %s", async (_, env) => {
    const other = await testServer({ env });
    const { name } = await makeUser(other);
    const claim = withHeaders(other, { [HEADER]: name, "x-forwarded-for": "10.1.0.1" });

    expect((await claim.get("/api/me")).status).toBe(401);
  });

  test("can make viewers of new names, but not of disabled users or the token's holder", async () => {
    const open = await testServer({ env: { ...proxied, ASSAY_PROXY_ADDS_USERS: "true" } });
    const me = () => named("New@example.com", open).get("/api/me");

    for (const { body } of await Promise.all([me(), me(), me(), me()]))
      expect(body).toMatchObject({ name: "new@example.com", role: "viewer" });
    await withHeaders(open, open.headers).send("PATCH", "/api/users/new@example.com", {
      disabled: true,
    });

    expect((await me()).status).toBe(403);
    expect((await named("admin", open).get("/api/me")).status).toBe(400);
    expect((await open.get("/api/users")).body.users).toHaveLength(1);
  });
});

test.each([
  [{ ASSAY_PROXY_USER_HEADER: HEADER }, "no proxy is trusted"],
  [{ ASSAY_TRUSTED_PROXIES: "0.0.0.0/0" }, "trusts every client"],
  [{ ASSAY_TRUSTED_PROXIES: "::/0" }, "trusts every client"],
  [{ ASSAY_TRUSTED_PROXIES: "nginx" }, "no address"],
  [{ ASSAY_TOKEN: "hunter2" }, "too easy to guess"],
  [{ ASSAY_TOKEN: "ab".repeat(20) }, "too easy to guess"],
])("the server does not start with %j", async (env, cause) => {
  const { status, stderr } = await runAssay(["serve"], { env });

  expect([status, stderr]).toEqual([1, expect.stringContaining(cause)]);
});

describe("guessing", () => {
  const attempt = (from: string, name: string, guess: string, cookie = "") =>
    withHeaders(server, { "x-forwarded-for": from, cookie }).post("/api/signin", {
      name,
      password: guess,
    });

  test("is throttled by the client's real address, which locks out nobody elsewhere", async () => {
    const { name } = await makeUser(server, { password });
    const forged = (i: number) => `198.51.100.${i}, [2001:db8::${i}]:4711, 10.1.2.3`;

    const replies = await Promise.all(
      Array.from({ length: 8 }, (_, i) => attempt(forged(i), name, "a guess")),
    );

    const throttled = replies.filter(({ status }) => status === 429);
    expect(throttled).toHaveLength(3);
    expect(throttled[0].headers.get("retry-after")).toMatch(/^([1-9]|1[0-2])$/);
    expect((await attempt("192.0.2.1", name, password)).status).toBe(204);
  });

  test("from many addresses is throttled by name, but not in the user's own browser", async () => {
    const { name } = await makeUser(server, { password });
    const cookie = cookiesOf(await attempt("192.0.2.2", name, password));
    const guesses = Array.from({ length: 24 }, (_, i) =>
      attempt(`203.0.113.${i}`, name, "a guess"),
    );

    await Promise.any(guesses.map(async (guess) => expect((await guess).status).toBe(429)));

    expect((await attempt("192.0.2.2", name, password, cookie)).status).toBe(204);
    await Promise.all(guesses);
  });

  test("at tokens is throttled, though the right one still signs in", async () => {
    const visitor = withHeaders(server, { "x-forwarded-for": "192.0.2.3:4711" });

    const replies = await Promise.all(
      Array.from({ length: 50 }, (_, i) => visitor.post("/api/signin", { token: `${i}` })),
    );

    expect(new Set(replies.map(({ status }) => status))).toEqual(new Set([401, 429]));
    expect((await visitor.post("/api/signin", { token: server.token })).status).toBe(204);
    const { entries } = (await server.get("/api/audit")).body;
    expect(entries[0].detail).toBe("by token from 192.0.2.3");
  });
});
