import { chatRequest, postChat } from "../../support/chat.ts";
import { aChat, fresh, plus, type Request, type Rows, type Scene, sending, SQL } from "./row.ts";

/** Its model never finishes. */
async function aRunningTurn({ user, model }: Scene): Promise<Request> {
  const id = fresh();
  const asked = model.requests.length;
  model.enqueue({ text: "Later.", ending: "hang" });
  await postChat(user, id, "How many?");
  while (model.requests.length === asked) await new Promise((resolve) => setTimeout(resolve, 5));
  return { id };
}

export const rows: Rows = {
  "POST /api/ask": {
    role: "viewer",
    status: 200,
    prepare: async (scene) => ({ body: { chatId: (await aChat(scene)).id, question: "And now?" } }),
    stranger: 404,
  },
  "POST /api/chat": {
    role: "viewer",
    status: 200,
    prepare: async (scene) => ({ body: chatRequest((await aChat(scene)).id, "And now?") }),
    stranger: 404,
  },
  "GET /api/chat/{id}/stream": {
    role: "viewer",
    status: 200,
    prepare: aRunningTurn,
    stranger: 204,
  },
  // That the owner then gets `stopped: true` shows that the others stopped nothing.
  "POST /api/chat/{id}/stop": { role: "viewer", status: 200, prepare: aRunningTurn, stranger: 200 },
  "GET /api/suggestions": { role: "viewer", status: 200 },
  "GET /api/chats": { role: "viewer", status: 200 },
  "GET /api/chats/{id}": { role: "viewer", status: 200, prepare: aChat, stranger: 404 },
  "PATCH /api/chats/{id}": {
    role: "viewer",
    status: 200,
    prepare: plus(aChat, () => ({ title: "Orders", shared: true })),
    stranger: 404,
  },
  "DELETE /api/chats/{id}": { role: "viewer", status: 204, prepare: aChat, stranger: 404 },
  "POST /api/chats/{id}/feedback": {
    role: "viewer",
    status: 204,
    async prepare(scene) {
      const { id, messageId } = await aChat(scene);
      return { id, body: { messageId, rating: "up" } };
    },
    stranger: 404,
  },
  "POST /api/sql": { role: "editor", status: 200, prepare: sending({ sql: SQL }) },
};
