/**
 * One server with seven turns, each held at another stage. A fault strikes them all at once, they
 * are let go, and whatever the fault was, the same things must be true afterwards.
 */
import { join } from "node:path";
import { expect, type TestContext, vi } from "vitest";
import { type AssayOptions, type Server, startServer } from "../../support/assay.ts";
import { partsOf, proseOf, storedMessages } from "../../support/chat.ts";
import { makeFolder, removeFolder } from "../../support/folder.ts";
import { childrenOf, sortDescriptors, unlessGone } from "../../support/holdings.ts";
import type { Json } from "../../support/json.ts";
import { type MockModel, type ProtocolName, startModel } from "../../support/model.ts";
import type { Environment } from "../../support/process.ts";
import { ask, type Asking } from "./asking.ts";
import {
  type Engine,
  type Later,
  type Lockable,
  postgresStore,
  sources,
  sqliteFile,
} from "./databases.ts";
import { ANSWER, questionFor, Script, type Stage, STAGES } from "./script.ts";

const POOL_SIZE = 2;
const JAILS_PER_USER = 2;
const STORE_CONNECTIONS = 6;

export interface TrialOptions {
  source?: Engine;
  store?: "SQLite" | "PostgreSQL";
  protocol?: ProtocolName;
  env?: Environment;
  /** Gets the folder that holds an SQLite store. */
  launcher?: (disk: string) => string[];
  /** Runs a program where that folder looks as it does to the server. */
  enter?: (server: Server) => string[];
}

export interface Trial {
  /** A test that kills it starts another from `launch`, and puts that here. */
  server: Server;
  launch: AssayOptions;
  disk: string;
  model: MockModel;
  script: Script;
  source: Lockable;
  store: Lockable;
  turns: Map<Stage, Asking>;
  later: Later;
  /** What it had open before the fault, apart from connections and its helpers' sockets. */
  usualDescriptors: string[];
}

export interface Fault {
  strike(): unknown;
  /** Runs once the holds are off, while the turns may still be running. */
  meanwhile?(): unknown;
  /** Runs once every client's stream is over. */
  mend?(): unknown;
  /** What each user is told, as "STATUS: each error". */
  told: Partial<Record<Stage, RegExp>> & { otherwise: RegExp };
  /** The process dies, with the audit entries of its last moment. */
  isFatal?: boolean;
}

export const UNHARMED = /^complete: $/;

export function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  return vi.waitFor(check, { timeout: 40_000, interval: 25 });
}

/** Signals the server's own helper processes of that name. */
export function signalHelpers({ server }: Trial, name: string, signal: NodeJS.Signals): number[] {
  const helpers = childrenOf(server.pid).filter((child) => child.name === name);
  for (const { pid } of helpers) unlessGone(() => process.kill(pid, signal));
  return helpers.map(({ pid }) => pid);
}

function ownDescriptors({ pid }: Server): string[] {
  const { others } = sortDescriptors(pid);
  others.splice(others.indexOf("socket"), childrenOf(pid).length);
  return others;
}

/** The turn as its user is told of it. */
export function describeReply({ metadata, parts }: Json): string {
  const { message = "", hint = "" } = metadata.error ?? {};
  const errors = [...parts.map((part: Json) => part.errorText), message, hint];
  return `${metadata.status}: ${errors.filter(Boolean).join(" ")}`;
}

export async function expectAnswered({ server }: Trial, chatId: string) {
  const reply = await ask(server, chatId, questionFor("next")).reply;

  expect(describeReply(reply)).toMatch(UNHARMED);
  expect(partsOf(reply, "tool-executeCommand")[0].output.stdout).toContain("tables");
  expect(partsOf(reply, "tool-executeSQL")[0].output.rows).toEqual([["3"]]);
  expect(proseOf(reply)).toContain(ANSWER);
}

/** Has the server open what it keeps: a search is the first use of the store's second connection. */
export async function warmUp(trial: Trial, chatId: string) {
  await expectAnswered(trial, chatId);
  await trial.server.get("/api/audit");
}

/** The server must exit with 0 when the test ends, which it does not if it leaked memory. */
export async function startTrial(context: TestContext, options: TrialOptions = {}): Promise<Trial> {
  const later: Later = (cleanUp) => context.onTestFinished(async () => void (await cleanUp()));
  const [home, disk] = [makeFolder(), makeFolder()];
  later(() => [home, disk].forEach(removeFolder));
  const script = new Script();
  const model = await startModel(options.protocol);
  later(() => model.stop());
  model.always(script.reply);
  const source = await sources[options.source ?? "SQLite"](later, home);
  const sharedStore = options.store === "PostgreSQL" ? await postgresStore(later) : undefined;
  const storeFile = join(disk, "store.db");
  const env = {
    ...model.env,
    DATABASE_URL: source.url,
    ASSAY_STORE: sharedStore?.url ?? `sqlite:${storeFile}`,
    ASSAY_POOL_SIZE: String(POOL_SIZE),
    ASSAY_QUERY_TIMEOUT_MS: "300000",
    ...options.env,
  };
  const launch = { home, env, launcher: options.launcher?.(disk) };
  const server = await startServer(launch);
  later(() => trial.server.stop());
  const store = sharedStore ?? sqliteFile(later, storeFile, options.enter?.(server));
  const trial: Trial = {
    ...{ server, launch, disk, model, script, source, store, later },
    turns: new Map(),
    usualDescriptors: [],
  };

  await warmUp(trial, "earlier");
  await eventually(() => {
    trial.usualDescriptors = ownDescriptors(server);
    // A connection to the store has a loop of its own while it is being made.
    expect(trial.usualDescriptors.filter((target) => target.includes("eventpoll"))).toHaveLength(1);
  });
  return trial;
}

async function holdAtEveryStage(trial: Trial) {
  const { script, source, store, turns } = trial;
  const begin = (stage: Stage) => turns.set(stage, ask(trial.server, stage, questionFor(stage)));
  const awaitChunks = (stage: Stage, type: string, count = 1) =>
    eventually(() => expect(turns.get(stage)!.count(type)).toBeGreaterThanOrEqual(count));
  const awaitModel = (stage: Stage) => eventually(() => expect(script.reached).toContain(stage));
  const awaitWaiter = (locked: Lockable) =>
    eventually(async () => expect(await locked.isAwaited?.()).not.toBe(false));

  await source.lock();
  begin("during-a-query");
  await awaitChunks("during-a-query", "tool-input-available", 2);
  await awaitWaiter(source);
  begin("between-rounds");
  await awaitModel("between-rounds");

  expect(signalHelpers(trial, "assay-jail", "SIGSTOP")).not.toEqual([]);
  STAGES.filter((stage) => !turns.has(stage)).forEach(begin);
  await awaitChunks("during-a-command", "tool-input-available");
  await awaitChunks("mid-text", "text-delta");
  await Promise.all(STAGES.slice(3).map(awaitModel));

  await store.lock();
  script.storing.resolve();
  await awaitChunks("while-storing", "finish-step");
  await awaitWaiter(store);
}

async function letGo(trial: Trial, { isFatal }: Fault) {
  await trial.store.unlock();
  await trial.source.unlock();
  if (!isFatal) signalHelpers(trial, "assay-jail", "SIGCONT");
  trial.script.others.resolve();
}

/** Returns the answer as its user knows it: from the stream, or else from the store. */
async function expectNothingLost({ server }: Trial, stage: Stage, seen: Json): Promise<Json> {
  const [question, stored] = await eventually(async () => {
    const messages = await storedMessages(server, stage);
    expect(messages).toHaveLength(2);
    return messages;
  });
  const wasToldOfLoss = /could not be saved/.test(seen?.metadata.error?.message);

  expect(proseOf(question)).toBe(questionFor(stage));
  if (wasToldOfLoss) expect(describeReply(stored)).toMatch(/^failed: .*interrupted/);
  else if (seen) expect(stored, stage).toEqual(seen);
  return seen ?? stored;
}

async function expectAudited({ server }: Trial, stage: Stage, reply: Json) {
  const statements = partsOf(reply, "tool-executeSQL").filter((part) => part.output);
  const expected = ["question", ...statements.map(() => "statement"), "answer"];

  await eventually(async () => {
    const { entries } = (await server.get(`/api/audit?chat=${stage}`)).body;
    expect(entries.map(({ action }: Json) => action)).toEqual(expect.arrayContaining(expected));
  });
}

/** Pools may keep idle connections and helpers, up to their sizes. All else must be gone. */
export async function expectNothingLeft(trial: Trial) {
  const { server, model, source, store, usualDescriptors } = trial;
  const isNoSocket = (target: string) => target !== "socket";

  await eventually(async () => {
    const { connections } = sortDescriptors(server.pid);
    const to = (port?: number) => connections.filter(({ remotePort }) => remotePort === port);
    const children = childrenOf(server.pid);
    const named = (name: string) => children.filter((child) => child.name === name);

    expect(children.filter(({ state }) => state !== "S")).toEqual([]);
    expect(named("assay-xlsx")).toEqual([]);
    expect(named("assay-jail").length).toBeLessThanOrEqual(JAILS_PER_USER);
    expect(named("assay-sqlite").length + to(source.relay?.port).length).toBeLessThanOrEqual(
      POOL_SIZE,
    );
    expect(connections.filter(({ isEstablished }) => !isEstablished)).toEqual([]);
    expect(ownDescriptors(server).filter(isNoSocket)).toEqual(usualDescriptors.filter(isNoSocket));
    // A connection to the store that was reset lists as a bare socket until it is next needed.
    const bareSockets = ownDescriptors(server).length - usualDescriptors.length;
    expect(bareSockets + to(store.relay?.port).length).toBeLessThanOrEqual(
      store.relay ? STORE_CONNECTIONS : 0,
    );
    expect(model.openRequests()).toBe(0);
    expect((await source.busyCount?.()) ?? 0).toBe(0);
    expect((await store.busyCount?.()) ?? 0).toBe(0);
    expect(await (await server.fetch("/metrics")).text()).toMatch(/^assay_turns_running 0$/m);
  });
}

export async function strikeEveryStage(trial: Trial, fault: Fault) {
  await holdAtEveryStage(trial);
  await fault.strike();
  await letGo(trial, fault);
  await fault.meanwhile?.();
  const seen = await Promise.all(STAGES.map((stage) => trial.turns.get(stage)!.reply));
  await fault.mend?.();

  const told: Record<string, string> = {};
  for (const [index, stage] of STAGES.entries()) {
    const reply = await expectNothingLost(trial, stage, seen[index]);
    if (!fault.isFatal) await expectAudited(trial, stage, reply);
    told[stage] = describeReply(reply);
  }
  expect(told).toEqual(
    Object.fromEntries(
      STAGES.map((stage) => [
        stage,
        expect.stringMatching(fault.told[stage] ?? fault.told.otherwise),
      ]),
    ),
  );
  await expectNothingLeft(trial);
  for (const stage of STAGES) await expectAnswered(trial, stage);
  await expectNothingLeft(trial);
}
