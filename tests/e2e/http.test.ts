/** The HTTP layer: framing, limits, the page's files and malformed requests. */
import { setImmediate as nextTurn } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { signIn } from "../support/accounts.ts";
import { readJson, type Server, startServer } from "../support/assay.ts";
import { chatRequest } from "../support/chat.ts";
import { openSocket, statusesIn } from "../support/socket.ts";

let server: Server;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server.stop());

const CLOSE = "Connection: close\r\n";
const SQL = '{"sql": "SELECT 6 * 7"}';
const LENGTH = `Content-Length: ${SQL.length}\r\n`;
const CHUNKED = "Transfer-Encoding: chunked\r\n";

function request(line: string, headers = "", body = ""): string {
  return `${line} HTTP/1.1\r\nHost: 127.0.0.1:${server.port}\r\nAuthorization: Bearer ${server.token}\r\n${headers}\r\n${body}`;
}

/** Sends the text, and returns all that arrives until the server closes the connection. */
async function exchange(text: string): Promise<string> {
  const { socket, closed } = await openSocket(server.port);
  socket.write(text);
  return closed;
}

describe("framing", () => {
  test("a request may arrive a byte at a time", async () => {
    const { socket, closed } = await openSocket(server.port);
    for (const byte of request("POST /api/sql", LENGTH + CLOSE, SQL)) {
      socket.write(byte);
      await nextTurn();
    }
    expect(await closed).toContain('[["42"]]');
  });

  test("a body may be chunked", async () => {
    const chunks = [SQL.slice(0, 5), SQL.slice(5), ""].map(
      (part) => `${part.length.toString(16)}\r\n${part}\r\n`,
    );
    expect(await exchange(request("POST /api/sql", CHUNKED + CLOSE, chunks.join("")))).toContain(
      '[["42"]]',
    );
  });

  test("pipelined requests are answered in order, slow ones and streams included", async () => {
    const chat = JSON.stringify(chatRequest("piped", "Hello"));
    const received = await exchange(
      request("POST /api/sql", LENGTH, SQL) +
        request("GET /api/nothing") +
        request("POST /api/chat", `Content-Length: ${chat.length}\r\n`, chat) +
        request("GET /api/chat/idle/stream", CLOSE),
    );
    expect(statusesIn(received)).toEqual([200, 404, 200, 204]);
  });

  test("a burst of pipelined requests is answered in full", async () => {
    const received = await exchange(
      request("GET /healthz").repeat(5000) + request("GET /healthz", CLOSE),
    );
    expect(statusesIn(received)).toHaveLength(5001);
  });

  test("a large request may be pipelined behind a slow one", async () => {
    const slow = JSON.stringify({
      sql: "SELECT count(*) FROM orders a, customers b WHERE a.id > b.id",
    });
    const large = SQL.padEnd(900_000);
    const received = await exchange(
      request("POST /api/sql", `Content-Length: ${slow.length}\r\n`, slow) +
        request("POST /api/sql", `Content-Length: ${large.length}\r\n${CLOSE}`, large),
    );
    expect(statusesIn(received)).toHaveLength(2);
  });

  test("HEAD has the length of GET and no body", async () => {
    const [head, get] = [
      await exchange(request("HEAD /", CLOSE)),
      await exchange(request("GET /", CLOSE)),
    ];
    const bodyLength = get.length - get.indexOf("\r\n\r\n") - 4;

    expect(head).toMatch(new RegExp(`^content-length: ${bodyLength}\r$`, "im"));
    expect(head.indexOf("\r\n\r\n")).toBe(head.length - 4);
  });

  test("Expect: 100-continue is answered before the body is sent", async () => {
    const { socket, received, closed } = await openSocket(server.port);
    socket.write(request("POST /api/sql", `${LENGTH}${CLOSE}Expect: 100-continue\r\n`));
    await expect.poll(received).toBe("HTTP/1.1 100 Continue\r\n\r\n");

    socket.write(SQL);

    expect(statusesIn(await closed)).toEqual([100, 200]);
  });

  test("HTTP/1.0 gets a stream without chunks, as nginx asks by default", async () => {
    const chat = JSON.stringify(chatRequest("old", "Hello"));
    const text = request("POST /api/chat", `Content-Length: ${chat.length}\r\n`, chat);

    const received = await exchange(text.replace("HTTP/1.1", "HTTP/1.0"));

    expect(received).not.toMatch(/transfer-encoding/i);
    expect(received).toMatch(/\r\n\r\n((data: .*|:.*)\n\n)+$/);
  });

  test("an offer to upgrade, as Java's client makes, is ignored", async () => {
    const upgrade =
      "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABk\r\n";
    const { socket, received } = await openSocket(server.port);

    socket.write(request("POST /api/sql", LENGTH + upgrade, SQL));

    await expect.poll(received).toContain('[["42"]]');
  });

  test.each([
    ["two lengths", LENGTH + "Content-Length: 2\r\n", SQL],
    ["a length with chunks", LENGTH + CHUNKED, "0\r\n\r\n"],
    ["a negative length", "Content-Length: -1\r\n", ""],
    ["a bare CR", `${LENGTH}X-A: 1\rX-B: 2\r\n`, SQL],
    ["a bare LF", `${LENGTH}X-A: 1\nX-B: 2\r\n`, SQL],
    ["a space before a colon", `${LENGTH}X-A : 1\r\n`, SQL],
    ["a folded header", `${LENGTH}X-A: 1\r\n 2\r\n`, SQL],
    ["two hosts", `${LENGTH}Host: b\r\n`, SQL],
    ["a coding beside chunks", "Transfer-Encoding: gzip, chunked\r\n", "0\r\n\r\n"],
    ["a bad chunk terminator", CHUNKED, `${SQL.length.toString(16)}\r\n${SQL}xx0\r\n\r\n`],
  ])("a request with %s is refused, and nothing after it is read", async (_, headers, body) => {
    const received = await exchange(
      request("POST /api/sql", headers, body) + request("GET /healthz", CLOSE),
    );
    expect(statusesIn(received)).toEqual([400]);
    expect(received).toContain("not valid HTTP");
  });

  test("only HTTP/1.0 may leave out Host", async () => {
    expect(await exchange("GET /healthz HTTP/1.1\r\n\r\n")).toContain("no Host header");
    expect(statusesIn(await exchange("GET /healthz HTTP/1.0\r\n\r\n"))).toEqual([200]);
  });

  test("a target may be a whole URL, as a client sends to a proxy", async () => {
    expect(await exchange(request("GET http://a:1/api/me?x", CLOSE))).toContain('"name":"admin"');
  });

  test("the session's cookie is found in any Cookie header", async () => {
    const { cookie } = (await signIn(server, { token: server.token })).headers;
    const text = `GET /api/me HTTP/1.0\r\nCookie: a=1\r\nCookie: ${cookie}\r\n\r\n`;
    expect(statusesIn(await exchange(text))).toEqual([200]);
  });
});

describe("limits", () => {
  test("huge headers are refused", async () => {
    const received = await exchange(request("GET /healthz", `X-Big: ${"a".repeat(1 << 20)}\r\n`));
    expect(statusesIn(received)).toEqual([431]);
  });

  test("too many headers are refused", async () => {
    expect(await exchange(request("GET /", "A:\r\n".repeat(199)))).toMatch(/ 431 [^]*200 headers/);
  });

  test("a huge body is refused by its declared length, unread", async () => {
    const received = await exchange(
      request("POST /api/sql", "Content-Length: 9999999999\r\nExpect: 100-continue\r\n"),
    );
    expect(statusesIn(received)).toEqual([413]);
    expect(received).toContain('"too_large"');
  });

  test("a huge chunked body is refused, and the refusal arrives", async () => {
    const megabyte = `100000\r\n${" ".repeat(1 << 20)}\r\n`;
    const received = await exchange(request("POST /api/sql", CHUNKED, megabyte.repeat(80)));
    expect(statusesIn(received)).toEqual([413]);
  });

  test("requests left half sent hold up no one, and no shutdown", async () => {
    const own = await startServer();
    for (let count = 0; count < 200; count++) {
      (await openSocket(own.port)).socket.write(
        "POST /api/signin HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n{",
      );
    }
    expect((await own.fetch("/healthz")).status).toBe(200);
    await own.stop();
  });

  test("a connection that never finishes its headers is closed", async () => {
    expect(await exchange("GET /healthz HTTP/1.1\r\nHost: ")).toMatch(/^(HTTP\/1\.1 408 [^]*)?$/);
  });
});

describe("a malformed body gets 400 and a reason", () => {
  const message = (parts: unknown, role = "user") => [{ id: "m", role, parts }];
  const text = [{ type: "text", text: "Hello" }];

  test.each([
    ["/api/sql", "", /JSON/],
    ["/api/sql", '{"sql": "SELECT 1"} trailing', /JSON/],
    ["/api/sql", "[".repeat(100_000), /JSON|nest/],
    ["/api/sql", Buffer.from('{"sql": "SELECT \'\xff\'"}', "latin1"), /UTF-8/],
    ["/api/sql", '{"SQL": "SELECT 1"}', /sql/],
    ["/api/sql", '{"sql": 1}', /sql/],
    ["/api/ask", "null", /object|question/],
    ["/api/ask", '{"question": " \\n"}', /question/],
    ["/api/ask", '{"question": "Hello", "chatId": "../x"}', /id/i],
    ["/api/ask", '{"question": "Hello", "chatId": 7}', /id/i],
    ["/api/chat", JSON.stringify({ messages: message(text) }), /id/],
    ["/api/chat", JSON.stringify({ id: "x".repeat(129), messages: message(text) }), /128/],
    ["/api/chat", JSON.stringify({ id: "a", messages: [] }), /message/],
    ["/api/chat", JSON.stringify({ id: "a", messages: message(text, "assistant") }), /user/],
    [
      "/api/chat",
      JSON.stringify({ id: "a", messages: message([null, { type: "text" }]) }),
      /text|question/,
    ],
  ])("%s, case %#", async (path, body, reason) => {
    const reply = await readJson(await server.fetch(path, { method: "POST", body }));

    expect(reply).toMatchObject({ status: 400, body: { error: { code: "invalid" } } });
    expect(`${reply.body.error.message} ${reply.body.error.hint}`).toMatch(reason);
  });
});

test("a source that is not a string does not mean the default one", async () => {
  const { status, body } = await server.post("/api/sql", { sql: "SELECT 1", source: ["other"] });
  expect([status, body.error.message]).toEqual([404, expect.stringContaining("not a string")]);
});

test("a body with a byte order mark, as PowerShell sends, is read", async () => {
  const reply = await readJson(
    await server.fetch("/api/sql", { method: "POST", body: `\ufeff${SQL}` }),
  );
  expect(reply.body.rows).toEqual([["42"]]);
});

test.each(["limit=-1", "limit=ten", "offset=1e99"])("/api/chats?%s is invalid", async (query) => {
  expect((await server.get(`/api/chats?${query}`)).body.error.code).toBe("invalid");
});

test.each(["/api/chats/a%00b", "/api/boards/%ff", "/api/audit?user=a%00"])(
  "%s is not text, so no store is asked",
  async (path) => {
    expect((await server.get(path)).body.error.message).toMatch(/must be UTF-8 text/);
  },
);

test.each(["/metrics", "/api/chat/idle/stream", "/api/chats/absent"])(
  "the reply to %s is dated, and no cache may keep it",
  async (path) => {
    const { headers } = await server.fetch(path);

    expect(headers.get("cache-control")).toBe("no-store");
    expect(new Date(headers.get("date")!).toUTCString()).toBe(headers.get("date"));
  },
);

describe("the page", () => {
  test("may fetch from no other host, nor look one up", async () => {
    const { headers } = await server.fetch("/");
    const directives = headers.get("content-security-policy")!.split("; ");
    const sources = directives.flatMap((directive) => directive.split(" ").slice(1));

    expect(directives).toEqual(
      expect.arrayContaining(["default-src 'self'", "form-action 'self'"]),
    );
    expect(new Set(sources)).toEqual(new Set(["'self'", "'none'", "data:", "blob:"]));
    expect(headers.get("x-dns-prefetch-control")).toBe("off");
  });

  test("is served at any path outside the API, and may not be framed", async () => {
    const [root, deep] = [await server.fetch("/"), await server.fetch("/chat/abc?x=1")];

    expect(root.headers.get("content-type")).toMatch(/^text\/html/);
    expect(root.headers.get("content-security-policy")).toContain("frame-ancestors 'none'");
    expect(root.headers.get("x-content-type-options")).toBe("nosniff");
    expect(await deep.text()).toBe(await root.text());
  });

  test("has a script that is cached for good, and compressed only for those who ask", async () => {
    const [path] = /\/assets\/[^"]+\.js/.exec(await (await server.fetch("/")).text())!;
    const get = (encoding: string) =>
      server.fetch(path, { headers: { "accept-encoding": encoding } });

    const [packed, plain] = [await get("gzip, br"), await get("identity, gzip; q=0.0")];

    expect(packed.headers.get("content-type")).toMatch(/javascript/);
    expect(packed.headers.get("cache-control")).toContain("immutable");
    expect(packed.headers.get("vary")).toMatch(/accept-encoding/i);
    expect(packed.headers.get("content-encoding")).toMatch(/^(gzip|br)$/);
    expect(plain.headers.get("content-encoding")).toBeNull();
    expect(await packed.text()).toBe(await plain.text());
  });

  test.each([
    "/api/nothing",
    "/assets/nothing.js",
    "/.well-known/oauth-protected-resource",
    "/assets/../../CMakeLists.txt",
    "/assets/%2e%2e/index.html",
  ])("is not what %s gets", async (path) => {
    const received = await exchange(request(`GET ${path}`, CLOSE));
    expect(statusesIn(received)).toEqual([404]);
    expect(received).toContain('"not_found"');
  });
});
