/** From starting the process to its first reply, and to the end of its first turn. */
import assert from "node:assert/strict";
import { makeFolder, removeFolder } from "../../support/folder.ts";
import { startModel } from "../../support/model.ts";
import { costRow, VERSUS_BASELINE } from "../report.ts";
import { scriptedReply } from "../scripted-turn.ts";
import type { Section } from "../section.ts";
import { assay, baseline } from "../subjects.ts";

export const start: Section = async (plan) => {
  const model = await startModel("anthropic");
  model.always(scriptedReply);
  const home = makeFolder();
  const [fresh, again, theirs] = [assay(plan), assay(plan, { home }), baseline(plan)].map(
    (subject) => ({ subject, reply: [] as number[], turn: [] as number[] }),
  );

  // The first round warms the page cache and this process, and makes the store in `home`.
  for (let round = 0; round <= plan.rounds * 2; round++) {
    for (const { subject, reply, turn } of [fresh, again, theirs]) {
      const started = performance.now();
      const server = await subject(model.env);
      assert.equal((await server.fetch("/healthz")).status, 200);
      const replyMs = performance.now() - started;
      const turnMs = await plan.turn(server);
      await server.stop();
      if (round === 0) continue;
      reply.push(replyMs);
      turn.push(replyMs + turnMs);
    }
  }
  await model.stop();
  removeFolder(home);
  return [
    ["From the start, ms", ...VERSUS_BASELINE],
    costRow("To the first reply", again.reply, theirs.reply, 10),
    costRow("To the first reply, making a new store", fresh.reply, theirs.reply, 10),
    costRow("To the end of the first turn", again.turn, theirs.turn),
  ];
};
