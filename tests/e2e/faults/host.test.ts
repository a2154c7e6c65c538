/** The host runs out of descriptors or room, or kills the process. */
import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { resourcesOf } from "../../bench/resources.ts";
import { startServer } from "../../support/assay.ts";
import { storedMessages } from "../../support/chat.ts";
import { childrenOf, stateOf } from "../../support/holdings.ts";
import type { Json } from "../../support/json.ts";
import { ask } from "./asking.ts";
import { disks, setLimit } from "./scarcity.ts";
import { questionFor } from "./script.ts";
import {
  eventually,
  expectNothingLeft,
  startTrial,
  strikeEveryStage,
  type Trial,
  UNHARMED,
  warmUp,
} from "./trial.ts";

const PLENTY = 1024;

/** Opens a connection that says nothing, and gives what it is told before it is closed. */
async function idleClient({ server, later }: Trial) {
  const socket = connect(server.port, "127.0.0.1").setEncoding("utf8");
  const client = { told: "", leave: () => socket.destroy() };
  later(client.leave);
  socket.on("data", (text: string) => (client.told += text)).on("error", () => {});
  await once(socket, "connect");
  return client;
}

describe.concurrent("descriptors", () => {
  test.for(["PostgreSQL", "MariaDB", "SQLite"] as const)(
    "run out, on %s",
    async (source, context) => {
      const trial = await startTrial(context, { source, store: "PostgreSQL" });

      await strikeEveryStage(trial, {
        strike: () => setLimit(trial, "nofile", 3),
        async meanwhile() {
          // A server that cannot accept it must not try without end.
          const client = await idleClient(trial);
          await sleep(500);
          const before = resourcesOf(trial.server.pid).cpuMs;
          await sleep(1000);
          expect(resourcesOf(trial.server.pid).cpuMs - before).toBeLessThan(300);
          client.leave();
          await setLimit(trial, "nofile", PLENTY);
        },
        told: { otherwise: /^complete: $|open files/ },
      });
    },
  );

  test("are not all given to idle clients", async (context) => {
    const trial = await startTrial(context, { source: "PostgreSQL" });
    const crowd: Awaited<ReturnType<typeof idleClient>>[] = [];

    await strikeEveryStage(trial, {
      async strike() {
        await setLimit(trial, "nofile", 128);
        while (crowd.length < 150) crowd.push(await idleClient(trial));
        await eventually(() =>
          expect(crowd.map(({ told }) => told).join()).toMatch(/HTTP\/1.1 503 [^]*open files/),
        );
      },
      mend: () => crowd.forEach((client) => client.leave()),
      told: { otherwise: UNHARMED },
    });
  });
});

describe.concurrent.for(disks)("with $name", (disk) => {
  test("a log that is full harms no turn", async (context) => {
    context.skip(!disk.isPossible);
    const trial = await startTrial(context, {
      store: "PostgreSQL",
      env: { ASSAY_LOG_REQUESTS: "true" },
      launcher: (folder) => [
        ...(disk.options.launcher?.(folder) ?? []),
        ...["sh", "-c", 'exec "$@" 2>>"$0/log"', folder],
      ],
    });

    await strikeEveryStage(trial, {
      async strike() {
        await disk.fill(trial);
        // More than the log's last block has room for.
        await trial.server.get(`/api/${"x".repeat(5000)}`);
      },
      mend: () => disk.empty(trial),
      told: { otherwise: UNHARMED },
    });
  });

  test("a workbook that finds no room is an error, and leaves no file", async (context) => {
    context.skip(!disk.isPossible);
    const trial = await startTrial(context, {
      store: "PostgreSQL",
      launcher: (folder) => [...(disk.options.launcher?.(folder) ?? []), "env", `TMPDIR=${folder}`],
    });
    const body = JSON.stringify({ format: "xlsx", sql: "SELECT id FROM orders" });
    const download = () => trial.server.fetch("/api/export", { method: "POST", body });

    await disk.fill(trial);
    const refused = await download();
    await disk.empty(trial);

    expect([refused.status, await refused.text()]).toEqual([
      500,
      expect.stringContaining("TMPDIR"),
    ]);
    expect(await (await download()).text()).toMatch(/^PK/);
    await expectNothingLeft(trial);
  });
});

describe.concurrent.for(["SQLite", "PostgreSQL"] as const)(
  "killed, with a store on %s",
  (store) => {
    async function kill(trial: Trial) {
      const helpers = childrenOf(trial.server.pid);
      await trial.server.kill();
      await eventually(() => {
        for (const { pid } of helpers) expect(stateOf(pid) ?? "Z").toBe("Z");
      });
    }

    async function restart(trial: Trial) {
      trial.server = await startServer(trial.launch);
      await warmUp(trial, "restarted");
    }

    test("at every stage", async (context) => {
      const trial = await startTrial(context, { source: store, store });

      await strikeEveryStage(trial, {
        strike: () => kill(trial),
        mend: () => restart(trial),
        told: { otherwise: /^failed: this answer was interrupted.*Ask again/ },
        isFatal: true,
      });
    });

    test("again and again, amid writes", async (context) => {
      const trial = await startTrial(context, { store });
      const finished = new Map<string, Json>();
      let asked = 0;

      async function askUntilKilled() {
        for (;;) {
          const chatId = `chat-${asked++}`;
          const reply = await ask(trial.server, chatId, questionFor("next")).reply;
          if (!reply) return;
          finished.set(chatId, reply);
        }
      }
      for (let kills = 1; kills <= 3; kills++) {
        const target = finished.size + 15;
        const clients = Array.from({ length: 8 }, askUntilKilled);
        await eventually(() => expect(finished.size).toBeGreaterThan(target));
        await Promise.all([kill(trial), ...clients]);
        await restart(trial);
      }

      for (const [chatId, reply] of finished) {
        expect((await storedMessages(trial.server, chatId))[1]).toEqual(reply);
        const { entries } = (await trial.server.get(`/api/audit?chat=${chatId}`)).body;
        expect(entries.map(({ action }: Json) => action)).toEqual([
          "answer",
          "statement",
          "question",
        ]);
      }
      if (store === "SQLite")
        expect(await trial.store.session.run("PRAGMA integrity_check")).toEqual(["ok"]);
      await expectNothingLeft(trial);
    });
  },
);
