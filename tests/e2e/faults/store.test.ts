/** The store cannot be reached or written, at every stage of a turn. */
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, type TestContext } from "vitest";
import { storedMessages } from "../../support/chat.ts";
import type { Json } from "../../support/json.ts";
import { disks } from "./scarcity.ts";
import {
  eventually,
  expectAnswered,
  expectNothingLeft,
  startTrial,
  strikeEveryStage,
  type Trial,
  type TrialOptions,
  UNHARMED,
} from "./trial.ts";

interface Outage {
  name: string;
  isPossible?: boolean;
  options: TrialOptions;
  begin(trial: Trial): unknown;
  end(trial: Trial): unknown;
}

const onPostgres = (name: string, fault: "cut" | "freeze"): Outage => ({
  name,
  options: { store: "PostgreSQL" },
  begin: ({ store }) => store.relay![fault](),
  end: ({ store }) => store.relay!.mend(),
});
const hang = onPostgres("PostgreSQL hangs", "freeze");
const restart = onPostgres("PostgreSQL restarts", "cut");
const fullDisks = disks.map((disk): Outage => ({
  ...disk,
  name: `SQLite fills ${disk.name}`,
  begin: disk.fill,
  end: disk.empty,
}));

function start(context: TestContext, { isPossible = true, options }: Outage) {
  context.skip(!isPossible);
  return startTrial(context, options);
}

describe.concurrent("for longer than an answer waits", () => {
  test.for([hang, restart, ...fullDisks])(
    "$name",
    { timeout: 120_000 },
    async (outage, context) => {
      const trial = await start(context, outage);

      await strikeEveryStage(trial, {
        strike: () => outage.begin(trial),
        mend: () => outage.end(trial),
        told: { otherwise: /^failed: this answer could not be saved: .*store/ },
      });
    },
  );
});

describe.concurrent("for a moment", () => {
  test.for([hang, restart, ...fullDisks])("$name", async (outage, context) => {
    const trial = await start(context, outage);

    await strikeEveryStage(trial, {
      strike: () => outage.begin(trial),
      async meanwhile() {
        await sleep(500);
        expect([...trial.turns.values()].filter((turn) => turn.count("finish"))).toEqual([]);
        await outage.end(trial);
      },
      told: { otherwise: UNHARMED },
    });
  });
});

describe.concurrent("before a turn", () => {
  test.for([restart, ...fullDisks])("$name", async (outage, context) => {
    const trial = await start(context, outage);
    const { server, model } = trial;
    const asked = model.requests.length;

    await outage.begin(trial);
    const ran = await server.post("/api/sql", { sql: "SELECT 'meanwhile'" });
    const refused = await server.post("/api/ask", { chatId: "refused", question: "Meanwhile?" });
    if (outage !== restart) expect(await storedMessages(server, "earlier")).toHaveLength(2);
    await eventually(() => expect(server.output.stderr).toContain("wait for the store"));
    await outage.end(trial);

    expect([ran.status, refused.status, model.requests.length]).toEqual([200, 503, asked]);
    expect(refused.body.error.message).toContain("store");
    await eventually(async () => {
      const { entries } = (await server.get("/api/audit?action=statement")).body;
      expect(entries.map(({ subject }: Json) => subject)).toContain("SELECT 'meanwhile'");
    });
    await expectAnswered(trial, "refused");
    await expectNothingLeft(trial);
  });
});
