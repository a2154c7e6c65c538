/** Bad input: each kind gives one message with its cause and remedy, and the chat stays usable. */
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runAssay, type Server } from "../support/assay.ts";
import {
  type Client,
  lastMessage,
  messagesOf,
  partsOf,
  proseOf,
  say,
  storedMessages,
} from "../support/chat.ts";
import { testFolder, testModel } from "../support/fixtures.ts";
import {
  commandCall,
  MODEL_KEY,
  type MockModel,
  protocols,
  type Reply,
  sqlCall,
  STREAM_ERROR,
} from "../support/model.ts";
import { freePort } from "../support/ports.ts";
import { uniqueName } from "../support/postgres.ts";
import { REVENUE_ROWS, REVENUE_SQL, useShop } from "../support/shop.ts";

const shop = useShop();
const AT_ONCE = { "retry-after-ms": "1" };

interface Service {
  model: MockModel;
  server: Server;
  chat: Client;
}

/** Runs a turn that must fail, and returns all that the user is told. */
async function failedTurn({ server, chat }: Service, code: string): Promise<string> {
  await chat.sendMessage({ text: "Revenue by month?" });

  const { metadata } = lastMessage(chat);
  expect(metadata).toMatchObject({ status: "failed", error: { code } });
  expect(chat.error?.message).toContain(metadata.error.message);
  expect(await storedMessages(server, chat.id)).toEqual(messagesOf(chat));
  const told = `${metadata.error.message}\n${metadata.error.hint ?? ""}`;
  expect(told + server.output.stderr).not.toContain(MODEL_KEY);
  return told;
}

async function expectUsable({ model, chat }: Service) {
  model.enqueue({ calls: [sqlCall(REVENUE_SQL)] }, { text: "March." });
  const reply = await say(chat, "Try again");
  expect(partsOf(reply, "tool-executeSQL")[0].output.rows).toEqual(REVENUE_ROWS);
}

describe.each(protocols)("with %s", (protocol) => {
  const vendor = protocol === "anthropic" ? "ANTHROPIC" : "OPENAI";

  test("a wrong key is named by its variable, though the provider quotes it", async () => {
    const key = "sk-wrong-0a1b2c3d4e5f6a7b";
    const service = await shop.start({ protocol, env: { [`${vendor}_API_KEY`]: key } });

    const told = await failedTurn(service, "model_error");

    expect(told).toContain(`${vendor}_API_KEY`);
    expect(told + service.server.output.stderr).not.toContain(key);
  });

  test("a wrong model name is quoted, and not retried", async () => {
    const service = await shop.start({ protocol, env: { ASSAY_MODEL: "no-such-model" } });
    service.model.enqueue({ fail: { status: 404, message: "model: no-such-model" } });

    expect(await failedTurn(service, "model_error")).toMatch(/no-such-model[^]*ASSAY_MODEL/);
    await expectUsable(service);
  });

  test("a URL where nothing listens is named, without its password", async () => {
    const address = `127.0.0.1:${await freePort()}`;
    const env = { [`${vendor}_BASE_URL`]: `http://user:url-secret@${address}` };

    const told = await failedTurn(await shop.start({ protocol, env }), "model_error");

    expect(told).toContain(address);
    expect(told).toContain(`${vendor}_BASE_URL`);
    expect(told).not.toContain("url-secret");
  });

  test("a URL with the wrong path points at its setting", async () => {
    const model = await testModel(protocol);
    const env = { [`${vendor}_BASE_URL`]: `${model.url}/wrong` };

    expect(await failedTurn(await shop.start({ protocol, env }), "model_error")).toContain(
      `${vendor}_BASE_URL`,
    );
  });

  test("a busy provider is tried three times, unseen if one succeeds", async () => {
    const service = await shop.start({ protocol });
    const busy = (status: number) => ({ fail: { status, message: "Too busy", headers: AT_ONCE } });
    service.model.enqueue(
      busy(429),
      busy(529),
      { text: "At last." },
      busy(500),
      busy(503),
      busy(429),
    );

    expect(proseOf(await say(service.chat, "Hello"))).toBe("At last.");
    expect(await failedTurn(service, "model_error")).toContain("Too busy");
    expect(service.model.requests).toHaveLength(6);
    await expectUsable(service);
  });

  test.each([
    ["cut", /ended|closed|early|incomplete|cut/i],
    ["reset", /ended|closed|early|incomplete|cut|connection/i],
    ["error", new RegExp(STREAM_ERROR)],
  ] as const)(
    "a stream that ends with a %s keeps its text and runs no call",
    async (ending, cause) => {
      const service = await shop.start({ protocol });
      service.model.enqueue({
        reasoning: "Hm.",
        text: "So far",
        calls: [sqlCall(REVENUE_SQL)],
        ending,
      });

      expect(await failedTurn(service, "model_error")).toMatch(cause);

      const reply = lastMessage(service.chat);
      expect(proseOf(reply)).toBe("So far");
      expect(
        partsOf(reply, "tool-executeSQL").filter((part) => part.state !== "output-error"),
      ).toEqual([]);
      await expectUsable(service);
    },
  );

  test.each([
    ["not JSON", { name: "executeSQL", input: "{sql: SELECT 1}" }, /JSON/],
    ["not an object", { name: "executeSQL", input: '["SELECT 1"]' }, /object/],
    ["missing a field", { name: "executeSQL", input: { explanation: "Look" } }, /sql/],
    [
      "of the wrong type",
      { name: "executeCommand", input: { explanation: "Look", command: 7 } },
      /command/,
    ],
    ["for no such tool", { name: "runPython", input: { code: "1" } }, /runPython[^]*executeSQL/],
  ])("tool input that is %s goes back to the model", async (_, call, reason) => {
    const { model, server, chat } = await shop.start({ protocol });
    model.enqueue({ calls: [call, sqlCall("SELECT 41 + 1")] }, { text: "Mended." });

    const reply = await say(chat, "Hello");

    expect(model.requests[1].results).toEqual([
      expect.stringMatching(reason),
      expect.stringContaining("42"),
    ]);
    expect(partsOf(reply, `tool-${call.name}`)[0]).toMatchObject({
      state: "output-error",
      errorText: expect.stringMatching(reason),
    });
    expect(proseOf(reply)).toBe("Mended.");
    expect(await storedMessages(server, chat.id)).toEqual(messagesOf(chat));
  });

  /** The turn may recover or fail, but the user must be told of the cause either way. */
  async function expectToldOf(cause: RegExp, reply: Reply, env = {}) {
    const service = await shop.start({ protocol, env });
    service.model.always(reply);

    await service.chat.sendMessage({ text: "Hello" });

    const message = lastMessage(service.chat);
    const { error } = message.metadata;
    expect(`${proseOf(message)} ${error?.message} ${error?.hint}`).toMatch(cause);
    expect(await storedMessages(service.server, service.chat.id)).toEqual(messagesOf(service.chat));
    await expectUsable(service);
    return message;
  }

  test("tool input cut short by the output limit is not run", async () => {
    const call = {
      name: "executeSQL",
      input: '{"explanation": "Look", "sql": "SELECT * FROM orders',
    };
    const message = await expectToldOf(
      /limit/i,
      { calls: [call], ending: "length" },
      { ASSAY_MAX_STEPS: "3" },
    );
    expect(partsOf(message, "tool-executeSQL").filter((part) => part.output)).toEqual([]);
  });

  test("an answer cut short by the output limit says so", async () => {
    const message = await expectToldOf(/limit/i, { text: "The total is 13", ending: "length" });
    expect(proseOf(message)).toContain("The total is 13");
  });

  test.each([{}, { text: " \n" }, { reasoning: "Hm." }])(
    "the empty reply %j is not left blank",
    async (reply) => {
      await expectToldOf(/empty|no answer|nothing|without an answer/i, reply);
    },
  );

  test("a model that calls tools past the step limit is stopped", async () => {
    const message = await expectToldOf(
      /ASSAY_MAX_STEPS/,
      { calls: [commandCall("ls")] },
      { ASSAY_MAX_STEPS: "3" },
    );
    expect(message.metadata.usage.rounds).toBe(3);
  });
});

test("an unreadable call on the last step is put down to the step limit", async () => {
  const { model, chat } = await shop.start({
    protocol: "completions",
    env: { ASSAY_MAX_STEPS: "1" },
  });
  model.enqueue({ text: '<tool_call>{"name": "executeSQL", "argu</tool_call>' });

  await expect(say(chat, "Revenue?")).rejects.toThrow(/ASSAY_MAX_STEPS/);
});

describe("the database", () => {
  const PASSWORD = "p@ss:w/rd #1 é";

  async function roleWithPassword(): Promise<string> {
    const role = uniqueName("analyst");
    await shop.database()
      .query(`CREATE ROLE ${role} LOGIN PASSWORD '${PASSWORD}' IN ROLE needs_password;
      GRANT SELECT ON ALL TABLES IN SCHEMA public TO ${role}`);
    return role;
  }

  test("names a wrong password without showing it, and works once it is right", async () => {
    const role = await roleWithPassword();
    const service = await shop.start({
      env: { DATABASE_URL: shop.database().urlFor(role, "db-secret") },
    });

    const told = await failedTurn(service, "unavailable");

    expect(told).toMatch(/password[^]*DATABASE_URL/);
    const status = await service.server.get("/api/status");
    expect(status.body.sources).toMatchObject([{ ok: false, error: expect.anything() }]);
    expect(JSON.stringify([told, status.body, service.server.output])).not.toContain("db-secret");

    await shop.database().query(`ALTER ROLE ${role} PASSWORD 'db-secret'`);
    await expect
      .poll(async () => (await service.server.post("/api/sql", { sql: "SELECT 1" })).status)
      .toBe(200);
    await expectUsable(service);
  });

  test("never shows part of a password that was not percent-encoded", async () => {
    const { host, pathname } = new URL(shop.database().url);
    const env = {
      DATABASE_URL: `postgres://${await roleWithPassword()}:first%zzsecond@${host}${pathname}`,
    };

    const { status, stderr } = await runAssay(["sql", "SELECT 1"], { env });

    expect(status).not.toBe(0);
    expect(stderr).toMatch(/DATABASE_URL/);
    expect(stderr).not.toMatch(/first|second/);
  });

  test("is named by its address when it is down", async () => {
    const port = await freePort();
    const service = await shop.start({
      env: { DATABASE_URL: `postgres://me:db-secret@127.0.0.1:${port}/shop` },
    });

    const told = await failedTurn(service, "unavailable");

    expect(told).toMatch(new RegExp(`127\\.0\\.0\\.1[^]*${port}[^]*DATABASE_URL`));
    expect(told).not.toContain("db-secret");
    expect(await service.server.post("/api/sql", { sql: "SELECT 1" })).toMatchObject({
      status: 503,
      body: { error: { code: "unavailable" } },
    });
  });

  test("is reconnected to after it drops every connection", async () => {
    const service = await shop.start();
    await expectUsable(service);

    await shop.database().query(`SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity
      WHERE datname = current_database() AND pid <> pg_backend_pid()`);

    await expectUsable(service);
  });
});

describe("a setting that cannot work is named with its remedy", () => {
  test.each([
    [{ DATABASE_URL: "oracle://me:db-secret@127.0.0.1/shop" }, /DATABASE_URL[^]*postgres/],
    [{ DATABASE_URL: "sqlite:missing.db" }, /missing\.db/],
    [{ ASSAY_MAX_ROWS: "lots" }, /ASSAY_MAX_ROWS[^]*number/],
    [{ ASSAY_MAX_ROW: "5" }, /ASSAY_MAX_ROW\b[^]*ASSAY_MAX_ROWS/],
    [{ ASSAY_TIMEZONE: "Mars/Olympus" }, /Mars\/Olympus/],
    [{ ASSAY_PROVIDER: "antropic" }, /ASSAY_PROVIDER[^]*anthropic/],
    [{ ASSAY_CATALOG: "no-such-folder" }, /no-such-folder/],
  ])("%j", async (env, message) => {
    const { status, stdout, stderr } = await runAssay(["ask", "Hello"], {
      env: { ...shop.env(), ...env },
    });

    expect([1, 2]).toContain(status);
    expect(stdout).toBe("");
    expect(stderr).toMatch(message);
    expect(stderr).not.toContain("db-secret");
  });
});

test("a broken catalog file is named with its line, and exposes no table", async () => {
  const folder = testFolder({
    "catalog/tables/orders.yaml": "name: orders\nschema: public\ndescription: a: b\n",
  });
  const env = { ...shop.env(), ASSAY_CATALOG: join(folder, "catalog") };

  const { status, stdout, stderr } = await runAssay(["sql", "SELECT * FROM customers"], { env });

  expect({ status, stdout }).toEqual({ status: 1, stdout: "" });
  expect(stderr).toMatch(/tables\/orders\.yaml\D{1,10}3\b/);
});
