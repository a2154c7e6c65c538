/** The host runs out of descriptors or room, or kills the process. */
import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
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

/** Opens a connection that says nothing. */
async function idleClient({ server, later }: Trial): Promise<Socket> {
  const socket = connect(server.port, "127.0.0.1").on("error", () => {});
  later(() => socket.destroy());
  await once(socket.resume(), "connect");
  return socket;
}

/** A loop that spins is never found asleep, however little of the processor it gets. */
function expectAtRest({ server }: Trial) {
  return eventually(async () => {
    for (let look = 0; look < 5; look++) {
      await sleep(20);
      expect(stateOf(server.pid)).toBe("S");
    }
  });
}

describe.concurrent("descriptors", () => {
  test.for(["PostgreSQL", "MariaDB", "SQLite"] as const)(
    "run out, on %s",
    async (source, context) => {
      const trial = await startTrial(context, { source });

      await strikeEveryStage(trial, {
        strike: () => setLimit(trial, "nofile", 3),
        async meanwhile() {
          const client = await idleClient(trial);
          await eventually(() =>
            expect(trial.server.output.stderr).toMatch(/cannot accept.*open files/),
          );
          await expectAtRest(trial);
          await Promise.all([...trial.turns.values()].map(({ reply }) => reply));
          client.destroy();
          await setLimit(trial, "nofile", PLENTY);
        },
        told: { otherwise: /^complete: $|open files/ },
      });
    },
  );

  test("are not all given to idle clients", async (context) => {
    const trial = await startTrial(context, { source: "PostgreSQL" });
    const crowd: Socket[] = [];

    await strikeEveryStage(trial, {
      async strike() {
        await setLimit(trial, "nofile", 128);
        while (crowd.length < 150) crowd.push(await idleClient(trial));
        await eventually(() => expect(crowd.filter(({ closed }) => closed)).not.toEqual([]));
        expect((await trial.server.fetch("/healthz")).status).toBe(200);
      },
      mend: () => crowd.forEach((client) => client.destroy()),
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
