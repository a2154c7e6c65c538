/** The user stops, leaves or no longer reads, at every stage of a turn. */
import { describe, expect, test } from "vitest";
import { partsOf, storedMessages } from "../../support/chat.ts";
import { childrenOf } from "../../support/holdings.ts";
import { sqlCall } from "../../support/model.ts";
import { ask } from "./asking.ts";
import { STAGES } from "./script.ts";
import {
  eventually,
  expectAnswered,
  expectNothingLeft,
  startTrial,
  strikeEveryStage,
  type Trial,
  UNHARMED,
} from "./trial.ts";

const STOPPED = { "while-storing": UNHARMED, otherwise: /^stopped: / };

/** While the holds are still on, so that only cancelling can have ended anything. */
function expectCalledOff({ server, model, source }: Trial) {
  return eventually(async () => {
    expect(model.openRequests()).toBe(0);
    expect((await source.busyCount?.()) ?? 0).toBe(0);
    expect(childrenOf(server.pid).filter(({ state }) => state !== "S")).toEqual([]);
  });
}

describe.concurrent.for(["PostgreSQL", "MariaDB", "SQLite"] as const)("on %s", (source) => {
  test("the user stops", async (context) => {
    const trial = await startTrial(context, { source });
    const stop = (stage: string) => trial.server.post(`/api/chat/${stage}/stop`);
    let replies: Promise<{ body: unknown }[]>;

    await strikeEveryStage(trial, {
      async strike() {
        replies = Promise.all(STAGES.map(stop));
        await eventually(() => {
          for (const turn of trial.turns.values())
            expect(turn.count("finish-step")).toBe(turn.count("start-step"));
        });
        await expectCalledOff(trial);
      },
      async mend() {
        for (const { body } of (await replies).slice(0, -1))
          expect(body).toEqual({ stopped: true });
      },
      told: STOPPED,
    });
  });

  test("the client leaves, and the grace period ends", async (context) => {
    const trial = await startTrial(context, { source, env: { ASSAY_RESUME_GRACE_MS: "200" } });

    await strikeEveryStage(trial, {
      async strike() {
        trial.turns.forEach((turn) => turn.leave());
        await expectCalledOff(trial);
      },
      told: STOPPED,
    });
  });
});

describe.concurrent("the client stops reading", () => {
  test("and its turn is stored all the same", async (context) => {
    const trial = await startTrial(context);

    await strikeEveryStage(trial, {
      strike: () => trial.turns.forEach((turn) => turn.stopReading()),
      async meanwhile() {
        await expectNothingLeft(trial);
        trial.turns.forEach((turn) => turn.readOn());
      },
      told: { otherwise: UNHARMED },
    });
  });

  test("before more rows than a socket holds, and delays no one", async (context) => {
    const trial = await startTrial(context);
    const rows = Promise.withResolvers<void>();
    const calls = Array.from({ length: 4 }, () => sqlCall("SELECT hex(zeroblob(1500000)) AS x"));
    trial.model.enqueue({ text: "Wait.", calls, pauseUntil: rows.promise }, { text: "Done." });
    const slow = ask(trial.server, "slow", "Plenty?");
    await eventually(() => expect(slow.count("text-delta")).toBe(1));

    slow.stopReading();
    rows.resolve();
    await eventually(async () =>
      expect(await storedMessages(trial.server, "slow")).toHaveLength(2),
    );
    await expectAnswered(trial, "another");

    expect(slow.count("finish")).toBe(0);
    slow.readOn();
    const cells = partsOf(await slow.reply, "tool-executeSQL").map(
      ({ output }) => output.rows[0][0],
    );
    expect(cells.map((cell: string) => cell.length)).toEqual(calls.map(() => 3_000_000));
    await expectNothingLeft(trial);
  });
});
