/** Takes every figure for one subject. */
import { setTimeout as sleep } from "node:timers/promises";
import { postChat } from "../support/chat.ts";
import { type MockModel, startModel } from "../support/model.ts";
import { resourcesOf } from "./resources.ts";
import { QUESTION, scriptedReply, type Turn } from "./scripted-turn.ts";
import type { Running, Setting, Subject } from "./subjects.ts";

const WARM_UP_TURNS = 50;
const CLIENTS = 16;
const OPEN_STREAMS = 500;

export interface Plan {
  rounds: number;
  seconds: number;
  turn: Turn;
}

/** Samples of each figure, by its label. */
export type Figures = Map<string, number[]>;

/** Keeps `clients` turns running for one round. */
async function runRound(server: Running, model: MockModel, plan: Plan, clients: number) {
  const latencies: number[] = [];
  let bytes = 0;
  const ownCpu = process.cpuUsage();
  const cpuBefore = resourcesOf(server.pid).cpuMs;
  const started = performance.now();

  const runClient = async () => {
    while (performance.now() - started < plan.seconds * 1000) {
      latencies.push(await plan.turn(server));
      for (const { raw } of model.requests.splice(0)) bytes += Buffer.byteLength(raw);
    }
  };
  await Promise.all(Array.from({ length: clients }, runClient));

  const elapsedMs = performance.now() - started;
  const { user, system } = process.cpuUsage(ownCpu);
  const turns = latencies.length;
  return {
    latencies,
    cpuMs: (resourcesOf(server.pid).cpuMs - cpuBefore) / turns,
    kilobytes: bytes / turns / 1000,
    perSecond: (turns / elapsedMs) * 1000,
    harnessPercent: ((user + system) / 1000 / elapsedMs) * 100,
  };
}

/** Memory while many turns wait on a model that has begun its answer. */
async function memoryWithOpenStreams(server: Running, model: MockModel): Promise<number> {
  const gate = Promise.withResolvers<void>();
  model.always({ text: ["Wait", "ing"], pauseUntil: gate.promise });
  const streams = await Promise.all(
    Array.from({ length: OPEN_STREAMS }, (_, index) => postChat(server, `open-${index}`, QUESTION)),
  );
  const deadline = performance.now() + 30_000;
  while (model.requests.length < OPEN_STREAMS) {
    if (performance.now() > deadline) {
      throw new Error(`Only ${model.requests.length} of ${OPEN_STREAMS} turns reached the model`);
    }
    await sleep(50);
  }

  const { memoryMiB } = resourcesOf(server.pid);
  gate.resolve();
  for (const stream of streams) {
    const text = await stream.text();
    if (!text.includes('"type":"finish"')) throw new Error(`An open stream failed:\n${text}`);
  }
  return memoryMiB;
}

export async function measure(
  subject: Subject,
  setting: Omit<Setting, "modelEnv">,
  plan: Plan,
): Promise<Figures> {
  const figures: Figures = new Map();
  const record = (label: string, samples: number[]) =>
    figures.set(label, [...(figures.get(label) ?? []), ...samples]);

  const model = await startModel("anthropic");
  model.always(scriptedReply);
  const started = performance.now();
  const server = await subject.start({ ...setting, modelEnv: model.env });
  try {
    await plan.turn(server);
    record("Start to the end of the first turn, ms", [performance.now() - started]);
    record("Memory, idle after one turn, MiB", [resourcesOf(server.pid).memoryMiB]);
    for (let count = 0; count < WARM_UP_TURNS; count++) await plan.turn(server);
    model.requests.length = 0;

    for (let round = 0; round < plan.rounds; round++) {
      const alone = await runRound(server, model, plan, 1);
      record("CPU per turn, ms", [alone.cpuMs]);
      record("Latency, ms", alone.latencies);
      record("Sent to the model per turn, KB", [alone.kilobytes]);
      record("Turns per second, 1 client", [alone.perSecond]);

      const crowd = await runRound(server, model, plan, CLIENTS);
      record(`Turns per second, ${CLIENTS} clients`, [crowd.perSecond]);
      record("  CPU per turn, ms", [crowd.cpuMs]);
      record("  CPU of the mock and clients, % of a core", [crowd.harnessPercent]);
    }
    record("Memory after the rounds, MiB", [resourcesOf(server.pid).memoryMiB]);
    record(`Memory with ${OPEN_STREAMS} open streams, MiB`, [
      await memoryWithOpenStreams(server, model),
    ]);
  } finally {
    await server.stop().finally(() => model.stop());
  }
  return figures;
}
