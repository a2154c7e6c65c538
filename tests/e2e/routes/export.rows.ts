import { aChat, type Rows } from "./row.ts";

export const rows: Rows = {
  "POST /api/export": {
    role: "viewer",
    status: 200,
    prepare: async (scene) => ({
      body: { format: "csv", chatId: (await aChat(scene)).id, resultId: "r1", full: true },
    }),
    stranger: 404,
  },
};
