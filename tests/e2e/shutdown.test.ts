/** Draining on a signal, and a turn that another process on the same file runs. */
import { join } from "node:path";
import { expect, test } from "vitest";
import { startAssay } from "../support/assay.ts";
import { parseChunks, postChat, proseOf, storedMessages } from "../support/chat.ts";
import { testFolder, testServer } from "../support/fixtures.ts";
import { gate } from "../support/replicas.ts";
import { ENDLESS_SQL, useShop } from "../support/shop.ts";

const shop = useShop();

async function startTurn(graceMs: number) {
  const home = testFolder();
  const env = { ASSAY_SHUTDOWN_GRACE_MS: String(graceMs) };
  const { model, server, settings } = await shop.start({ home, env });
  const rest = gate();
  model.always({ text: ["So ", "far."], pauseUntil: rest.opened });
  const stream = (await postChat(server, "c", "First")).text();
  await expect.poll(() => model.requests.length).toBe(1);

  return {
    server,
    finish: rest.open,
    async beginDraining(signal: "SIGTERM" | "SIGINT") {
      const stopped = server.stop(signal);
      await expect.poll(async () => (await server.fetch("/healthz")).status).toBe(503);
      return { stopped };
    },
    /** How the client saw it end, and what the next server finds. */
    async outcome() {
      const ending = parseChunks(await stream).at(-1).type;
      const [, answer] = await storedMessages(await testServer({ env: settings, home }), "c");
      return [ending, answer.metadata.status];
    },
  };
}

test.each(["SIGTERM", "SIGINT"] as const)("on %s a running turn may finish", async (signal) => {
  const turn = await startTurn(600_000);

  const { stopped } = await turn.beginDraining(signal);
  expect((await turn.server.post("/api/ask", { question: "Another" })).status).toBe(503);
  expect((await postChat(turn.server, "d", "Another")).status).toBe(503);
  turn.finish();
  await stopped;

  expect(await turn.outcome()).toEqual(["finish", "complete"]);
});

test("a request that is no turn may finish too", async () => {
  const { server } = await shop.start({ env: { ASSAY_SHUTDOWN_GRACE_MS: "600000" } });
  const reply = server.post("/api/sql", { sql: ENDLESS_SQL });
  await shop.expectLongQueries(1);

  const stopped = server.stop();
  await expect.poll(async () => (await server.fetch("/healthz")).status).toBe(503);
  await shop.database().query(`SELECT pg_cancel_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND pid <> pg_backend_pid()`);

  expect((await reply).body).toHaveProperty("error");
  await stopped;
});

test("a turn is stopped and stored when the grace period is nearly over", async () => {
  const turn = await startTurn(1200);

  await turn.server.stop();

  expect(await turn.outcome()).toEqual(["abort", "stopped"]);
});

test("a second signal stops and stores it at once", async () => {
  const turn = await startTurn(600_000);

  const { stopped } = await turn.beginDraining("SIGINT");
  process.kill(turn.server.pid, "SIGINT");
  await stopped;

  expect(await turn.outcome()).toEqual(["abort", "stopped"]);
});

test("a turn of `assay ask` reads as running until its process is killed", async () => {
  const env = { ASSAY_STORE: `sqlite:${join(testFolder(), "store.db")}` };
  const { model, server, settings } = await shop.start({ env });
  model.enqueue({ text: "One." }, { text: "So far", ending: "hang" }, { text: "Three." });
  const ask = (question: string) => server.post("/api/ask", { chatId: "c", question });
  await ask("First");
  const command = startAssay(["ask", "--chat", "c", "Second"], { env: settings });
  await expect.poll(() => model.requests.length).toBe(2);

  expect((await server.get("/api/chats/c")).body.running).toBe(true);
  expect((await ask("Third")).status).toBe(409);
  expect((await server.post("/api/chat/c/stop")).body.error.message).toContain("assay ask");
  command.child.kill("SIGKILL");
  await command.ended;

  expect((await storedMessages(server, "c"))[3].metadata.error.message).toMatch(/interrupted/);
  await ask("Third");
  expect(proseOf((await storedMessages(server, "c")).at(-1))).toBe("Three.");
});
