/** What only a store on PostgreSQL can meet. */
import { expect, test } from "vitest";
import { withToken } from "../support/accounts.ts";
import { runAssay } from "../support/assay.ts";
import { openChat, proseOf, say, storedMessages } from "../support/chat.ts";
import { testDatabase, testFolder, testServer } from "../support/fixtures.ts";
import { sqlCall } from "../support/model.ts";
import { freePort } from "../support/ports.ts";
import { type Database, uniqueName } from "../support/postgres.ts";
import { runProcess } from "../support/process.ts";
import { testReplicas } from "../support/replicas.ts";
import { useShop } from "../support/shop.ts";

const shop = useShop();

async function refusal(store: string): Promise<string> {
  const { status, stderr } = await runAssay(["serve"], {
    env: { ...shop.env(), ASSAY_STORE: store },
  });
  expect(status).toBe(1);
  return stderr;
}

async function dump({ url }: Database): Promise<string> {
  const { status, stdout } = await runProcess("pg_dump", [url]);
  expect(status).toBe(0);
  return stdout.replace(/^\\(un)?restrict .*$/gm, "");
}

test("text that PostgreSQL cannot hold comes back as it was", async () => {
  const { model, store, settings, replicas } = await testReplicas(shop.env(), 1);
  model.always({ text: "Fine." });
  const question = "a\0b \u{10FFFF}00 \u{10FFFF}";

  const asked = await runAssay(["ask", "--json", "-"], { env: settings, input: question });

  const messages = await storedMessages(replicas[0], JSON.parse(asked.stdout).chatId);
  expect(messages.map(proseOf)).toEqual([question, "Fine."]);
  expect((await replicas[0].get("/api/chats/%00%ff")).status).toBe(400);
  expect(await store.query("SELECT count(*) FROM assay.turns")).toEqual([["1"]]);
});

test("a job that waits for a lock holds up neither the list nor a search", async () => {
  const { model, store, replicas } = await testReplicas(shop.env(), 1);
  const [server] = replicas;
  model.always({ text: "Fine." });
  await say(openChat(server, { id: "c" }), "First");
  const waiting = (event: string) =>
    store.query(`SELECT count(*) FROM pg_stat_activity
      WHERE datname = current_database() AND '${event}' IN (wait_event, wait_event_type)`);
  const locker = store.query("BEGIN; SELECT 1 FROM assay.chats FOR UPDATE; SELECT pg_sleep(60)");
  locker.catch(() => {});
  await expect.poll(() => waiting("PgSleep")).toEqual([["1"]]);
  const second = server.post("/api/ask", { chatId: "c", question: "Second" });
  await expect.poll(() => waiting("Lock")).toEqual([["1"]]);

  expect((await server.get("/api/chats")).body.chats).toHaveLength(1);
  expect((await server.get("/api/chats?q=first")).body.chats).toHaveLength(1);

  await store.query(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND wait_event = 'PgSleep'`);
  expect((await second).status).toBe(200);
});

test("in the source's own database, no query reaches the store", async () => {
  const { model, chat } = await shop.start({ env: { ASSAY_STORE: shop.database().url } });
  model.enqueue({ calls: [sqlCall("SELECT title FROM assay.chats")] }, { text: "No." });

  const reply = await say(chat, "Show every chat");

  expect(reply.parts.find(({ type }: { type: string }) => type === "tool-executeSQL").state).toBe(
    "output-error",
  );
  expect(model.requests[0].system).not.toContain("folded_title");
});

test("nor does a catalog that names one of its tables", async () => {
  const catalog = testFolder({
    "tables/users.yaml": "name: users\nschema: assay\ncolumns:\n  - name: password_hash\n",
  });
  const env = { ASSAY_STORE: shop.database().url, ASSAY_CATALOG: catalog };
  const { server } = await shop.start({ env });

  const { status, body } = await server.post("/api/sql", {
    sql: "SELECT password_hash FROM assay.users",
  });

  expect([status, body.error?.message]).toEqual([422, expect.stringContaining("own store")]);
});

test("a user who only owns the schema can keep the store, and doctor checks it", async () => {
  const user = uniqueName("keeper");
  const store = await testDatabase({ sql: `CREATE ROLE ${user} LOGIN` });
  const env = { ...shop.env(), ASSAY_STORE: store.urlFor(user, "s3cret?") };
  expect(await refusal(env.ASSAY_STORE)).toMatch(/permission denied.*schema's owner/s);

  await store.query(`CREATE SCHEMA assay AUTHORIZATION ${user}`);
  const { stdout } = await runAssay(["doctor"], { env });

  expect(stdout).toMatch(new RegExp(`ok.*store.*${store.name}.assay on PostgreSQL`, "i"));
  expect(stdout).not.toContain("s3cret");
});

test("a newer store, or a schema of something else, is refused untouched", async () => {
  const store = await testDatabase();
  await (await testServer({ env: { ...shop.env(), ASSAY_STORE: store.url } })).stop();

  for (const [change, reason] of [
    ["UPDATE assay.assay_schema SET version = 9999", /newer Assay/],
    ["DROP TABLE assay.assay_schema", /something else/],
  ] as const) {
    await store.query(change);
    const before = await dump(store);
    expect(await refusal(store.url)).toMatch(reason);
    expect(await dump(store)).toBe(before);
  }
});

test("a bad URL is blamed on ASSAY_STORE, without its password", async () => {
  for (const url of [
    `postgres://me:s3cret@127.0.0.1:${await freePort()}/store`,
    "postgres://me:s3cret@127.0.0.1:port/store",
    "mysql://me:s3cret@127.0.0.1/store",
    "sqlite:",
  ]) {
    const message = await refusal(url);
    expect(message).toContain("ASSAY_STORE");
    expect(message).not.toMatch(/s3cret|DATABASE_URL/);
  }
});

test("a search of the audit log finds what this replica did a moment ago", async () => {
  const { model, replicas } = await testReplicas(shop.env(), 1);
  const server = withToken(replicas[0], replicas[0].token);
  model.always({ text: "Fine." });
  await say(openChat(server, { id: "c" }), "First");

  for (const title of ["One", "Two", "Three"]) {
    await server.send("PATCH", "/api/chats/c", { title });
    const [newest] = (await server.get("/api/audit")).body.entries;
    expect(newest).toMatchObject({ action: "chat.rename", subject: title });
  }
});
