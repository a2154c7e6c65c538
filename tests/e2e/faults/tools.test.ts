/** The source or a helper process fails, at every stage of a turn. */
import { describe, expect, test } from "vitest";
import { stateOf } from "../../support/holdings.ts";
import { eventually, signalHelpers, startTrial, strikeEveryStage, UNHARMED } from "./trial.ts";

const SHORT_QUERIES = { ASSAY_QUERY_TIMEOUT_MS: "3000" };
/** A failed call goes back to the model, which answers all the same. */
const TIMED_OUT = /^complete: the query ran past the time limit of 3000 ms/;

const either = (one: RegExp, other: RegExp) => new RegExp(`${one.source}|${other.source}`);

describe.concurrent.for(["MariaDB", "PostgreSQL"] as const)("%s", (source) => {
  test("hangs", async (context) => {
    const trial = await startTrial(context, { source, env: SHORT_QUERIES });

    await strikeEveryStage(trial, {
      strike: () => trial.source.relay!.freeze(),
      mend: () => trial.source.relay!.mend(),
      told: {
        "during-a-query": TIMED_OUT,
        "while-storing": UNHARMED,
        // It depends on whether the query finds an open connection.
        otherwise: either(/^failed: .* did not answer within 4 s.*DATABASE_URL/, TIMED_OUT),
      },
    });
  });

  test("ends every session, and is back at once", async (context) => {
    const trial = await startTrial(context, { source });
    const lost = /^failed: .*connection/;

    await strikeEveryStage(trial, {
      strike: () => trial.source.endSessions!(),
      told: { "during-a-query": lost, otherwise: either(UNHARMED, lost) },
    });
  });

  test("crashes, and stays down for a while", async (context) => {
    const trial = await startTrial(context, { source });

    await strikeEveryStage(trial, {
      strike: () => trial.source.relay!.cut(),
      mend: () => trial.source.relay!.mend(),
      told: { "while-storing": UNHARMED, otherwise: /^failed: .*connect/ },
    });
  });
});

/** The other turns' queries share the fate of a helper that they were waiting for. */
describe.concurrent("SQLite's helper", () => {
  test("hangs", async (context) => {
    const trial = await startTrial(context, { env: SHORT_QUERIES });
    let stopped: number[];

    await strikeEveryStage(trial, {
      strike: () => (stopped = signalHelpers(trial, "assay-sqlite", "SIGSTOP")),
      async mend() {
        await eventually(() => expect(stopped.map(stateOf)).toContain(undefined));
        // One that was idle all along.
        signalHelpers(trial, "assay-sqlite", "SIGCONT");
      },
      told: { "during-a-query": TIMED_OUT, otherwise: either(UNHARMED, TIMED_OUT) },
    });
  });

  test("is killed", async (context) => {
    const trial = await startTrial(context);
    const killed = /^failed: the process that reads the SQLite file was killed by SIGKILL/;

    await strikeEveryStage(trial, {
      strike: () => signalHelpers(trial, "assay-sqlite", "SIGKILL"),
      told: { "during-a-query": killed, otherwise: either(UNHARMED, killed) },
    });
  });
});

test.concurrent("the jail's worker is killed", async (context) => {
  const trial = await startTrial(context);

  await strikeEveryStage(trial, {
    async strike() {
      const killed = signalHelpers(trial, "assay-jail", "SIGKILL");
      await eventually(() => expect(killed.filter(stateOf)).toEqual([]));
    },
    told: { "during-a-command": /^complete: .*killed by SIGKILL.*new one/, otherwise: UNHARMED },
  });
});
