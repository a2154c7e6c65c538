/** The model's provider fails, at every stage of a turn. */
import { describe, test } from "vitest";
import { type Breakdown, protocols, type Reply, STREAM_ERROR } from "../../support/model.ts";
import { startTrial, strikeEveryStage, type Trial, UNHARMED } from "./trial.ts";

function breakDown(trial: Trial, breakdown: Breakdown, otherwise: RegExp, refusal?: Reply["fail"]) {
  return strikeEveryStage(trial, {
    strike: () => Object.assign(trial.script, { breakdown, refusal }),
    mend: () => Object.assign(trial.script, { breakdown: undefined, refusal: undefined }),
    told: { "while-storing": UNHARMED, otherwise },
  });
}

describe.concurrent.for(protocols)("a provider of %s", (protocol) => {
  test("stalls", async (context) => {
    const trial = await startTrial(context, { protocol, env: { ASSAY_MODEL_TIMEOUT_MS: "3000" } });
    await breakDown(trial, "hang", /^failed: .*ASSAY_MODEL_TIMEOUT_MS/);
  });

  test("resets its connections", async (context) => {
    await breakDown(
      await startTrial(context, { protocol }),
      "reset",
      /^failed: .*(closed the connection|ended early)/,
    );
  });

  test("limits the rate", async (context) => {
    const refusal = { status: 429, message: STREAM_ERROR, headers: { "retry-after-ms": "1" } };
    const told = new RegExp(`^failed: .*${STREAM_ERROR}`);
    await breakDown(await startTrial(context, { protocol }), "error", told, refusal);
  });

  test("sends rubbish", async (context) => {
    await breakDown(await startTrial(context, { protocol }), "rubbish", /^failed: .*malformed/);
  });
});
