/** See scripts/soak. */
import { Agent, request } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { makeUser, type User } from "../support/accounts.ts";
import { startServer } from "../support/assay.ts";
import { chatRequest } from "../support/chat.ts";
import { makeFolder, removeFolder } from "../support/folder.ts";
import { childrenOf, descriptorsOf, residentMiB } from "../support/holdings.ts";
import { startModel } from "../support/model.ts";
import { createMysqlDatabase } from "../support/mysql.ts";
import { createDatabase } from "../support/postgres.ts";
import { runProcess } from "../support/process.ts";
import { type Kind, kinds, ORDERS, questionFor, replyTo } from "./kinds.ts";

const USERS = 6;
const TURNS_PER_CHAT = 5;
const SAMPLES = 20;
/** Pools fill and empty with the moment's load. A leak in even the rarest kind of turn adds more. */
const LEEWAY = { "Server, MiB": 2, "Helpers, MiB": 16, Descriptors: 12, Children: 3 };

type Sample = typeof LEEWAY;

const turns = Number(process.argv[2]);
const mix = kinds.flatMap((kind) => Array.from({ length: kind.share }, () => kind));
const agent = new Agent({ keepAlive: true });

const [postgres, mariadb, model] = await Promise.all([
  createDatabase({ sql: ORDERS }),
  createMysqlDatabase({ sql: ORDERS }),
  startModel(),
]);
const sources = { postgres: postgres.url, mariadb: mariadb.url, sqlite: "sqlite:orders.db" };
const home = makeFolder({
  "assay.yaml": JSON.stringify({
    sources: Object.entries(sources).map(([name, url]) => ({ name, url })),
  }),
});
process.on("exit", () => removeFolder(home));
await runProcess("sqlite3", [join(home, "orders.db"), ORDERS]);
model.always((asked) => {
  model.requests.length = 0;
  return replyTo(asked);
});
const server = await startServer({ home, env: { ...model.env, ASSAY_RESUME_GRACE_MS: "50" } });
const users = await Promise.all(Array.from({ length: USERS }, () => makeUser(server)));

/** Gives as much of the stream as was read. */
function ask(user: User, chatId: string, body: object, { interrupts }: Kind): Promise<string> {
  return new Promise((resolve, reject) => {
    const options = { method: "POST", headers: user.headers, agent };
    const outgoing = request(`${server.url}/api/chat`, options, (response) => {
      let stream = "";
      response.setEncoding("utf8").on("close", () => resolve(stream));
      response.on("data", (piece: string) => {
        stream += piece;
        if (!interrupts || !stream.includes(interrupts.after)) return;
        if (interrupts.by === "leaving") outgoing.destroy();
        else user.post(`/api/chat/${chatId}/stop`).catch(reject);
        interrupts = undefined;
      });
    });
    outgoing.on("error", reject).end(JSON.stringify(body));
  });
}

let asked = 0;
let chats = 0;

/** Goes through the mix by a step that shares no factor with its length, so that kinds alternate. */
async function chat(user: User) {
  const number = chats++;
  const chatId = `chat-${number}`;
  const source = Object.keys(sources)[number % 3];

  for (let turn = 0; turn < TURNS_PER_CHAT && asked < turns; turn++) {
    const kind = mix[(asked * 37) % mix.length];
    const body = { ...chatRequest(chatId, questionFor(kind, asked++)), source };
    let stream = await ask(user, chatId, body, kind);
    // The server may hear of a dropped connection after it hears the next question.
    for (let tries = 0; stream.includes('"code":"conflict"') && tries < 100; tries++) {
      await sleep(10);
      stream = await ask(user, chatId, body, kind);
    }
    if (!kind.shows.every((text) => stream.includes(text)))
      throw new Error(`A turn of the kind "${kind.name}" on ${source} gave:\n${stream}`);
  }
  if (number % 10 === 0) {
    const method = number % 20 === 0 ? "DELETE" : "GET";
    const { status } = await user.send(method, `/api/chats/${chatId}`);
    if (status >= 300) throw new Error(`${method} of a chat gave ${status}`);
  }
}

async function sampleWhenIdle(): Promise<Sample> {
  const isIdle = async () =>
    /^assay_turns_running 0$/m.test(await (await server.fetch("/metrics")).text());
  for (let tries = 0; !(await isIdle()); tries++) {
    if (tries === 600) throw new Error("A turn that no one listens to is still running");
    await sleep(50);
  }
  const children = childrenOf(server.pid);
  return {
    "Server, MiB": residentMiB(server.pid),
    "Helpers, MiB": children.reduce((sum, { pid }) => sum + residentMiB(pid), 0),
    Descriptors: descriptorsOf(server.pid).length,
    Children: children.length,
  };
}

const printRow = (cells: (string | number)[]) => console.log(`| ${cells.join(" | ")} |`);
const round = (value: number) => Number(value.toFixed(1));
const measures = Object.keys(LEEWAY) as (keyof Sample)[];
const samples: Sample[] = [];

printRow(["Turns", ...measures]);
printRow(["---", ...measures.map(() => "---")]);
for (let part = 1; part <= SAMPLES; part++) {
  await Promise.all(
    users.map(async (user) => {
      while (asked < (turns * part) / SAMPLES) await chat(user);
    }),
  );
  const sample = await sampleWhenIdle();
  samples.push(sample);
  printRow([asked, ...measures.map((measure) => round(sample[measure]))]);
}

// The first quarter fills caches and pools.
const quarter = SAMPLES / 4;
console.log();
for (const measure of measures) {
  const peak = (from: number) =>
    Math.max(...samples.slice(from, from + quarter).map((sample) => sample[measure]));
  const growth = peak(3 * quarter) - peak(quarter);
  const verdict = growth > LEEWAY[measure] ? "it grew" : "flat";
  console.log(
    `${measure}: ${round(growth)} from the second quarter's peak to the last's; ${verdict}`,
  );
  if (growth > LEEWAY[measure]) process.exitCode = 1;
}

agent.destroy();
await server.stop();
await model.stop();
