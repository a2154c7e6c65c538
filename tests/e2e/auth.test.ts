/** Tokens, the sign-in cookie, and requests that another site's page could make with it. */
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { readJson, type Server, startServer } from "../support/assay.ts";
import { testFolder, testServer } from "../support/fixtures.ts";

let server: Server;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server.stop());

function anonymous(path: string, init: RequestInit = {}, to = server) {
  return fetch(to.url + path, { redirect: "manual", ...init });
}

function cookieFrom(response: Response): string {
  return response.headers.getSetCookie()[0].split(";")[0];
}

async function signIn(to = server): Promise<string> {
  return cookieFrom(await fetch(to.signInUrl, { redirect: "manual" }));
}

function runSql(headers: Record<string, string>) {
  return anonymous("/api/sql", { method: "POST", headers, body: '{"sql": "SELECT 1"}' }).then(
    readJson,
  );
}

test.each([
  "GET /api/status",
  "GET /api/suggestions",
  "POST /api/chat",
  "GET /api/chat/a/stream",
  "POST /api/chat/a/stop",
  "GET /api/chats",
  "GET /api/chats/a",
  "DELETE /api/chats/a",
  "POST /api/ask",
  "POST /api/sql",
])("%s needs a token", async (route) => {
  const [method, path] = route.split(" ");

  expect(await readJson(await anonymous(path, { method }))).toMatchObject({
    status: 401,
    body: { error: { code: "unauthorized" } },
  });
});

test("the health check and the page need none, and the page does not hold it", async () => {
  expect((await anonymous("/healthz")).status).toBe(200);
  const page = await anonymous("/");
  expect(page.status).toBe(200);
  expect(await page.text()).not.toContain(server.token);
});

test("only the whole token will do, and only in a header", async () => {
  const { token } = server;
  for (const wrong of ["", token.slice(0, -1), `${token}x`, "x".repeat(token.length)]) {
    expect((await runSql({ authorization: `Bearer ${wrong}` })).status).toBe(401);
  }
  expect((await anonymous(`/api/status?token=${token}`)).status).toBe(401);
  expect((await runSql({ authorization: `bearer ${token}` })).status).toBe(200);
});

test("each installation generates its own long token", async () => {
  const other = await testServer();

  expect(other.token).not.toBe(server.token);
  expect(other.token.length).toBeGreaterThanOrEqual(22);
  expect(
    (await anonymous("/api/status", { headers: { cookie: await signIn() } }, other)).status,
  ).toBe(401);
});

test("a configured token is never printed, and its cookie outlives a restart", async () => {
  const options = { home: testFolder(), env: { ASSAY_TOKEN: "a+b/c=;d%20e&0123456789abcdef" } };
  const first = await testServer(options);
  const cookie = await signIn(first);
  expect((await first.get("/api/status")).status).toBe(200);
  await first.stop();

  const second = await testServer(options);

  expect(JSON.stringify(first.output)).not.toContain("0123456789abcdef");
  expect((await anonymous("/api/status", { headers: { cookie } }, second)).status).toBe(200);
});

describe("signing in", () => {
  test("by link sets a cookie that scripts and other sites cannot use", async () => {
    const response = await fetch(server.signInUrl, { redirect: "manual" });

    expect(response.headers.get("location")).toBe("/");
    expect(response.headers.get("set-cookie")).toMatch(/; HttpOnly/i);
    expect(response.headers.get("set-cookie")).toMatch(/; SameSite=(Lax|Strict)/i);
    const cookie = `theme=dark; ${cookieFrom(response)}; other=1`;
    expect((await anonymous("/api/status", { headers: { cookie } })).status).toBe(200);
  });

  test.each(["/signin?token=wrong", "/signin?token=", "/signin"])("by %s fails", async (path) => {
    const { headers } = await anonymous(path);

    expect(headers.get("location")).toBe("/?signin=failed");
    expect(headers.getSetCookie()).toEqual([]);
  });

  test("by form takes the right token only", async () => {
    const post = (token: string) =>
      anonymous("/api/signin", { method: "POST", body: JSON.stringify({ token }) });

    const [wrong, right] = [await post("wrong"), await post(server.token)];

    expect([wrong.status, wrong.headers.getSetCookie(), right.status]).toEqual([401, [], 204]);
    expect(
      (await anonymous("/api/status", { headers: { cookie: cookieFrom(right) } })).status,
    ).toBe(200);
  });

  test("behind an HTTPS proxy marks the cookie Secure", async () => {
    const response = await fetch(server.signInUrl, {
      redirect: "manual",
      headers: { "x-forwarded-proto": "https" },
    });

    expect(response.headers.get("set-cookie")).toMatch(/; Secure/i);
  });

  test("is undone by signing out", async () => {
    const cookie = await signIn();

    const response = await anonymous("/api/signout", {
      method: "POST",
      headers: { cookie, origin: server.url },
    });

    expect(response.status).toBe(204);
    expect(cookieFrom(response)).toBe(`${cookie.split("=")[0]}=`);
    expect(response.headers.get("set-cookie")).toMatch(/Max-Age=0/i);
  });
});

describe("the Origin header", () => {
  test("must be the server's own when the cookie is the credential", async () => {
    const cookie = await signIn();
    const others = [
      "https://other.example",
      "null",
      "http://127.0.0.1:1",
      `${server.url}.other.example`,
    ];

    expect((await runSql({ cookie, origin: server.url })).status).toBe(200);
    for (const origin of others) {
      expect(await runSql({ cookie, origin }), origin).toMatchObject({
        status: 403,
        body: { error: { code: "forbidden" } },
      });
    }
  });

  test("does not matter with a bearer token, and earns no CORS grant", async () => {
    const { status, headers } = await runSql({
      ...server.headers,
      origin: "https://other.example",
    });

    expect(status).toBe(200);
    expect(headers.get("access-control-allow-origin")).toBeNull();
  });
});
