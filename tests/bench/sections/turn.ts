/** The scripted turn's CPU, latency and throughput. The servers take turns, round by round. */
import { createDatabase } from "../../support/postgres.ts";
import { costRow, judge, summarise, VERSUS_BASELINE } from "../report.ts";
import { resourcesOf } from "../resources.ts";
import { scriptedReply } from "../scripted-turn.ts";
import type { Plan, Section } from "../section.ts";
import { assay, baseline, type Rig, startRig, takeSentBytes } from "../subjects.ts";

const WARM_UP_TURNS = 100;

interface Load {
  clients: number;
  /** A pause after each of the model's events, so that each is written and read alone. */
  eventDelayMs: number;
}

const AT_ONCE: Load = { clients: 1, eventDelayMs: 0 };
const FAST_MODEL: Load = { clients: 1, eventDelayMs: 1 };
const USUAL_MODEL: Load = { clients: 1, eventDelayMs: 10 };
const CROWD: Load = { clients: 16, eventDelayMs: 0 };

async function runRound({ server, model }: Rig, plan: Plan, load: Load, databasePid: number) {
  model.always((request) => ({ ...scriptedReply(request), eventDelayMs: load.eventDelayMs }));
  model.requests.length = 0;
  const latency: number[] = [];
  let bytes = 0;
  const [serverBefore, databaseBefore] = [server.pid, databasePid].map(resourcesOf);
  const ownBefore = process.cpuUsage();
  const started = performance.now();

  const runClient = async () => {
    while (performance.now() - started < plan.seconds * 1000) {
      latency.push(await plan.turn(server));
      bytes += takeSentBytes(model);
    }
  };
  await Promise.all(Array.from({ length: load.clients }, runClient));

  const elapsedMs = performance.now() - started;
  const { user, system } = process.cpuUsage(ownBefore);
  const cpuMs = resourcesOf(server.pid).cpuMs - serverBefore.cpuMs;
  const percent = (ms: number) => (ms / elapsedMs) * 100;
  return {
    latency,
    cpu: cpuMs / latency.length,
    kilobytes: bytes / latency.length / 1000,
    perSecond: (latency.length / elapsedMs) * 1000,
    serverShare: percent(cpuMs),
    mockShare: percent((user + system) / 1000),
    databaseShare: percent(resourcesOf(databasePid).cpuMs - databaseBefore.cpuMs),
  };
}

type Round = Awaited<ReturnType<typeof runRound>>;

/** Returns a function that gives each rig's samples of one figure. */
async function measure(rigs: Rig[], plan: Plan, load: Load) {
  const [[pidFile]] = await plan.database.query("SELECT pg_read_file('postmaster.pid')");
  const rounds = rigs.map((): Round[] => []);
  for (let count = 0; count < plan.rounds; count++) {
    for (const [index, rig] of rigs.entries()) {
      rounds[index].push(await runRound(rig, plan, load, parseInt(pidFile!)));
    }
  }
  return (figure: keyof Round) => rounds.map((list) => list.flatMap((round) => round[figure]));
}

export const turn: Section = async (plan) => {
  const store = await createDatabase();
  const rigs: Rig[] = [];
  for (const subject of [
    assay(plan),
    baseline(plan),
    assay(plan, { env: { ASSAY_STORE: store.url } }),
  ]) {
    const rig = await startRig(subject);
    rig.model.always(scriptedReply);
    for (let count = 0; count < WARM_UP_TURNS; count++) await plan.turn(rig.server);
    rigs.push(rig);
  }
  const atOnce = await measure(rigs, plan, AT_ONCE);
  const fast = await measure(rigs, plan, FAST_MODEL);
  const usual = await measure(rigs, plan, USUAL_MODEL);
  const crowd = await measure(rigs, plan, CROWD);
  for (const rig of rigs) await rig.stop();

  const cost = (label: string, [ours, theirs, onPostgres]: number[][], atLeast?: number) => [
    ...costRow(label, ours, theirs, atLeast),
    summarise(onPostgres),
  ];
  const plain = (label: string, samples: number[][], judgement = ["", ""]) =>
    [label, ...samples.map(summarise)].toSpliced(3, 0, ...judgement);
  const rates = crowd("perSecond");
  return [
    ["The scripted turn", ...VERSUS_BASELINE, "Assay, PostgreSQL store"],
    cost("Replies at once: CPU, ms", atOnce("cpu"), 20),
    cost("Replies at once: latency, ms", atOnce("latency")),
    cost("Events 1 ms apart: CPU, ms", fast("cpu"), 20),
    cost("Events 1 ms apart: latency, ms", fast("latency")),
    cost("Events 10 ms apart: CPU, ms", usual("cpu"), 20),
    cost("Events 10 ms apart: latency, ms", usual("latency")),
    cost("Sent to the model, KB", atOnce("kilobytes")),
    plain("16 clients: turns per second", rates, judge(rates[0], rates[1], { atLeast: 10 })),
    cost("16 clients: CPU per turn, ms", crowd("cpu")),
    plain("16 clients: the server, % of a core", crowd("serverShare")),
    plain("16 clients: the mock and clients, % of a core", crowd("mockShare")),
    plain("16 clients: PostgreSQL, % of a core", crowd("databaseShare")),
  ];
};
