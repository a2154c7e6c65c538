/** What a frozen store is filled with, and the setting in which it is made and opened again. */
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { makeUser, signIn, withToken } from "../support/accounts.ts";
import { runAssay, type Server, startServer } from "../support/assay.ts";
import { postChat, storedMessages } from "../support/chat.ts";
import { startEmbeddings } from "../support/embeddings.ts";
import { makeFolder, removeFolder } from "../support/folder.ts";
import type { Json } from "../support/json.ts";
import { sqlCall, startModel } from "../support/model.ts";
import type { Environment } from "../support/process.ts";
import { type FrozenEngine, sqlite3 } from "./engines.ts";

export const PASSWORD = "the password of a frozen store";
export const EDITED_FILE = "/api/catalog/files/tables/notes.yaml";
export const EDIT_MARK = "Edited in the page";

const TABLE = "name: notes\ncolumns:\n  - name: id\n    primary_key: true\n  - name: body\n";
const NOTES = `CREATE TABLE notes (id INTEGER PRIMARY KEY, body TEXT);
  INSERT INTO notes VALUES (1, 'the dog barked'), (2, 'Zoë''s car broke down');`;

/** Asked as the administrator. None of these replies changes with time. */
const RECORDED_PATHS = [
  "/api/chats",
  "/api/chats/answered",
  "/api/chats/paused",
  "/api/chats/interrupted",
  "/api/users",
  "/api/connections",
  "/api/boards",
  "/api/workbench/history",
  "/api/audit?action=question",
];

export type Setting = Awaited<ReturnType<typeof makeSetting>>;

export async function makeSetting(storeUrl: string) {
  const [model, embeddings] = await Promise.all([startModel(), startEmbeddings()]);
  const home = makeFolder({ "catalog/tables/notes.yaml": TABLE });
  const setModes = (mode: number) =>
    ["catalog", "catalog/tables"].forEach((folder) => chmodSync(join(home, folder), mode));
  await sqlite3(join(home, "notes.db"), NOTES);
  // So that an edit goes to the store.
  setModes(0o555);
  const env = {
    ...model.env,
    ...embeddings.env,
    DATABASE_URL: "sqlite:notes.db",
    ASSAY_CATALOG: "catalog",
    ASSAY_STORE: storeUrl,
    ASSAY_TOKEN: "the-token-of-a-frozen-store",
    ASSAY_SECRET_KEY: "the key that seals the connections of a frozen store",
  };

  return {
    model,
    run: (args: string[]) => runAssay(args, { home, env }),
    serve: (more: Environment = {}) =>
      startServer({ home, env: { ...env, ...more }, obeyModes: true }),
    async close() {
      await Promise.all([model.stop(), embeddings.close()]);
      setModes(0o755);
      removeFolder(home);
    },
  };
}

function ok<Reply extends { status: number | string }>(reply: Reply): Reply {
  if (reply.status === 0 || (Number(reply.status) >= 200 && Number(reply.status) < 300))
    return reply;
  throw new Error(`The scenario failed with ${reply.status}: ${JSON.stringify(reply)}`);
}

export function approve(server: Server, chatId: string, approvals: Json[]) {
  return server.post("/api/ask", {
    chatId,
    approvals: approvals.map(({ id }) => ({ id, approved: true })),
  });
}

export async function readReplies(server: Server): Promise<Record<string, Json>> {
  const replies: Record<string, Json> = {};
  for (const path of RECORDED_PATHS) replies[path] = ok(await server.get(path)).body;
  return replies;
}

async function addChats({ model }: Setting, server: Server) {
  const query = { calls: [sqlCall("SELECT body FROM notes ORDER BY id")] };
  const ask = async (chatId: string) =>
    ok(await server.post("/api/ask", { chatId, question: "What do the notes say?" })).body;

  model.enqueue(query, { text: "A dog and a car." }, query);
  ok(await approve(server, "answered", (await ask("answered")).approvals));
  await ask("paused");
  const messageId = (await storedMessages(server, "answered"))[1].id;
  ok(
    await server.post("/api/chats/answered/feedback", {
      messageId,
      rating: "up",
      comment: "Ça va",
    }),
  );
  const admin = withToken(server, server.token);
  ok(await admin.send("PATCH", "/api/chats/answered", { title: "Notes", shared: true }));
}

/** Uses the product alone, but for the row that only passes through the store. */
export async function fill(setting: Setting, store: FrozenEngine): Promise<Json> {
  ok(await setting.run(["embed", "notes.body"]));
  const server = await setting.serve({
    ASSAY_ALLOWED_HOSTS: "127.0.0.1",
    ASSAY_APPROVAL: "always",
  });
  const user = await makeUser(server, { name: "reader", password: PASSWORD, dailyTokens: 1000 });
  await signIn(server, { name: user.name, password: PASSWORD });
  ok(
    await server.post("/api/connections", { name: "other", url: process.env.ASSAY_TEST_POSTGRES }),
  );
  const headers = { "if-match": ok(await server.fetch(EDITED_FILE)).headers.get("etag")! };
  const body = `${TABLE}description: ${EDIT_MARK}\n`;
  ok(await server.fetch(EDITED_FILE, { method: "PUT", headers, body }));
  await addChats(setting, server);
  const pin = { boardName: "Notes", title: "All notes", chatId: "answered", resultId: "r1" };
  ok(await server.post("/api/tiles", pin));
  ok(await server.post("/api/workbench/run", { sql: "SELECT count(*) FROM notes" }));
  await server.stop();

  const doomed = await setting.serve();
  setting.model.enqueue({ text: "So far", ending: "hang" });
  ok(await postChat(doomed, "interrupted", "And then?"))
    .text()
    .catch(() => {});
  await doomed.kill();
  await store.run(`UPDATE turns SET leased_until = 0;
    INSERT INTO relay (chat_id, lease, piece, is_last, sent_at, content)
    SELECT chat_id, lease, 0, 0, 0, ': waiting' FROM turns WHERE lease <> ''`);

  const reader = await setting.serve();
  const replies = await readReplies(reader);
  await reader.stop();
  return { userToken: user.token, replies };
}
