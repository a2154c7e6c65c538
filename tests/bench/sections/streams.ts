/** Many turns at once, each waiting on a model that has begun its answer. */
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { parseChunks, postChat } from "../../support/chat.ts";
import { costRow, judge, summarise, verdict, VERSUS_BASELINE } from "../report.ts";
import { resourcesOf } from "../resources.ts";
import { QUESTION, scriptedReply } from "../scripted-turn.ts";
import type { Plan, Section } from "../section.ts";
import { assay, baseline, type Rig, startRig, type Subject } from "../subjects.ts";

/** Stays within the listening sockets' backlogs. */
const OPENED_AT_ONCE = 50;
const EVENTS_PER_SECOND = 2500;
const WORD = "word ";

/**
 * Opens streams that stall after their first delta. Once released they take turns, so that together
 * they deliver EVENTS_PER_SECOND for `seconds`, however many they are.
 */
async function openStreams({ server, model }: Rig, count: number, seconds: number) {
  const gate = Promise.withResolvers<void>();
  const gapMs = (count / EVENTS_PER_SECOND) * 1000;
  const text = Array<string>(1 + Math.ceil((seconds * 1000) / gapMs)).fill(WORD);
  model.always(() => {
    // The mock reads the gap anew after each event, so only the deltas after the gate are spaced.
    const reply = { text, eventDelayMs: 0, pauseUntil: gate.promise.then(takeTurn) };
    async function takeTurn() {
      await sleep(Math.random() * gapMs);
      reply.eventDelayMs = gapMs;
    }
    return reply;
  });

  const seen = { deltas: 0 };
  const read = async (response: Response, onDelta: () => void) => {
    let stream = "";
    for await (const piece of response.body!.pipeThrough(new TextDecoderStream())) {
      stream += piece;
      seen.deltas += piece.split(WORD).length - 1;
      if (piece.includes(WORD)) onDelta();
    }
    const chunks = parseChunks(stream);
    assert.equal(chunks.at(-1)?.type, "finish", stream);
    assert.equal(chunks.map((chunk) => chunk.delta ?? "").join(""), text.join(""));
  };
  const reads: Promise<void>[] = [];
  const open = async () => {
    const response = await postChat(server, randomUUID(), QUESTION);
    await new Promise<void>((resolve) => reads.push(read(response, resolve)));
  };
  while (reads.length < count) {
    await Promise.all(Array.from({ length: OPENED_AT_ONCE }, open));
    model.requests.length = 0;
  }
  return { seen, release: gate.resolve, ended: Promise.all(reads) };
}

async function startWarm(subject: Subject, plan: Plan) {
  const rig = await startRig(subject);
  rig.model.always(scriptedReply);
  await plan.turn(rig.server);
  return { rig, idleMiB: resourcesOf(rig.server.pid).memoryMiB };
}

async function measureMemory(subject: Subject, plan: Plan) {
  const figures = { idle: [] as number[], open: [] as number[] };
  for (let round = 0; round < Math.min(plan.rounds, 3); round++) {
    const { rig, idleMiB } = await startWarm(subject, plan);
    const { release, ended } = await openStreams(rig, 500, 0);
    figures.idle.push(idleMiB);
    figures.open.push(resourcesOf(rig.server.pid).memoryMiB);
    release();
    await ended;
    await rig.stop();
  }
  return figures;
}

export const memory: Section = async (plan) => {
  const ours = await measureMemory(assay(plan), plan);
  const theirs = await measureMemory(baseline(plan), plan);
  return [
    ["Resident memory, MiB", ...VERSUS_BASELINE],
    costRow("Idle, after one turn", ours.idle, theirs.idle, 5),
    costRow("With 500 open streams", ours.open, theirs.open, 10),
  ];
};

async function measureStreams(plan: Plan, count: number) {
  const { rig, idleMiB } = await startWarm(assay(plan), plan);
  const { seen, release, ended } = await openStreams(rig, count, plan.rounds + 2);
  const kilobytes = ((resourcesOf(rig.server.pid).memoryMiB - idleMiB) * 2 ** 20) / 1000 / count;
  const microseconds: number[] = [];
  release();
  await sleep(2000);
  for (let round = 0; round < plan.rounds; round++) {
    const before = { deltas: seen.deltas, cpuMs: resourcesOf(rig.server.pid).cpuMs };
    await sleep(1000);
    const cpuMs = resourcesOf(rig.server.pid).cpuMs - before.cpuMs;
    microseconds.push((cpuMs * 1000) / (seen.deltas - before.deltas));
  }
  await ended;
  await rig.stop();
  return { kilobytes, microseconds };
}

export const streams: Section = async (plan) => {
  const few = await measureStreams(plan, 250);
  const many = await measureStreams(plan, 5000);
  return [
    ["Open streams, 2,500 events a second in all", "250", "5,000", "Growth", "Target"],
    [
      "CPU per event, µs",
      summarise(few.microseconds),
      summarise(many.microseconds),
      ...judge(many.microseconds, few.microseconds, { atMost: 1.5 }),
    ],
    [
      "Memory per stream, KB",
      summarise([few.kilobytes]),
      summarise([many.kilobytes]),
      "",
      verdict(many.kilobytes, { atMost: 200 }),
    ],
  ];
};
