import type { Json } from "../../support/json.ts";
import { aChat, fresh, plus, type Rows, type Scene } from "./row.ts";

async function aPin(scene: Scene): Promise<{ body: Json }> {
  const { id: chatId } = await aChat(scene);
  const chart = { chartType: "metric", y: ["count"] };
  return { body: { boardName: fresh(), title: "Orders", chatId, resultId: "r1", chart } };
}

const pinned = (what: "board" | "tile") => async (scene: Scene) => ({
  id: (await scene.user.post("/api/tiles", (await aPin(scene)).body)).body[what].id,
});
const aBoard = pinned("board");
const aTile = pinned("tile");
const owned = { role: "viewer", status: 200, stranger: 404 } as const;

export const rows: Rows = {
  "GET /api/boards": { role: "viewer", status: 200, prepare: aBoard },
  "GET /api/boards/{id}": { ...owned, prepare: aBoard },
  "PATCH /api/boards/{id}": { ...owned, prepare: plus(aBoard, () => ({ name: fresh() })) },
  "DELETE /api/boards/{id}": { ...owned, status: 204, prepare: aBoard },
  "POST /api/tiles": { ...owned, prepare: aPin },
  "PATCH /api/tiles/{id}": { ...owned, prepare: plus(aTile, () => ({ chart: null })) },
  "DELETE /api/tiles/{id}": { ...owned, status: 204, prepare: aTile },
  "POST /api/tiles/{id}/run": { ...owned, prepare: aTile },
};
