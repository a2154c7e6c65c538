/** A whole turn on the demo shop, served by an Assay that was installed somewhere. */
import { expect, onTestFinished } from "vitest";
import { parseChunks, postChat } from "../support/chat.ts";
import type { Json } from "../support/json.ts";
import { chartCall, commandCall, sqlCall, startModel } from "../support/model.ts";
import { freePort } from "../support/ports.ts";
import type { Environment, RunningProcess } from "../support/process.ts";

export const TOKEN = "a-token-for-the-package-tests";

/** Starts `assay ARGS` with these settings, however that install is run. */
export type Launcher = (args: string[], env: Environment) => RunningProcess;

/** Starts a server beside a mock model, and waits until `assay health` is content. */
export async function serve(launch: Launcher, settings: Environment = {}) {
  const model = await startModel();
  const port = await freePort();
  const env = { ...model.env, PORT: String(port), ASSAY_TOKEN: TOKEN, ...settings };
  const running = launch(["serve"], env);
  onTestFinished(() => {
    running.child.kill("SIGKILL");
    return model.stop();
  });
  await Promise.race([
    expect.poll(async () => (await launch(["health"], env).ended).stdout).toBe("ok\n"),
    running.ended.then(({ stderr }) => Promise.reject(new Error(stderr))),
  ]);

  const request = (path: string, init: RequestInit = {}) =>
    fetch(`http://127.0.0.1:${port}${path}`, {
      ...init,
      headers: { authorization: `Bearer ${TOKEN}` },
    });
  const get = async (path: string): Promise<Json> => (await request(path)).json();
  return { running, model, env, fetch: request, get };
}

export type Served = Awaited<ReturnType<typeof serve>>;

/** Every helper program, the page and the store have their part in it. */
export async function expectWholeTurn(server: Served, chatId: string): Promise<void> {
  const chart = { chartType: "bar", title: "Orders", x: "channel", y: ["n"] };
  server.model.enqueue(
    { calls: [commandCall("grep -rl channel tables")] },
    { calls: [sqlCall("SELECT channel, count(*) AS n FROM orders GROUP BY 1"), chartCall(chart)] },
    { text: "Here they are." },
  );

  const chunks = parseChunks(await (await postChat(server, chatId, "Orders by channel?")).text());

  const [command, query, drawn] = chunks
    .filter((chunk) => chunk.type === "tool-output-available")
    .map((chunk) => chunk.output);
  expect(JSON.stringify(command)).toContain("tables/orders.yaml");
  expect(query.rows).toContainEqual(["web", expect.stringMatching(/^\d+$/)]);
  expect(drawn).toMatchObject(chart);
  expect(chunks.at(-1).type).toBe("finish");
  await expectStoredTurn(server, chatId);
  expect(await (await server.fetch("/")).text()).toContain("<script");

  const body = JSON.stringify({ format: "xlsx", sql: "SELECT 1 AS n" });
  const sheet = await server.fetch("/api/export", { method: "POST", body });
  expect(await sheet.text()).toContain("xl/workbook.xml");
}

export async function expectStoredTurn(server: Served, chatId: string): Promise<void> {
  expect(JSON.stringify(await server.get(`/api/chats/${chatId}`))).toContain("Here they are.");
}
