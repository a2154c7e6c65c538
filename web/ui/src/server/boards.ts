/** The routes of docs/boards.md. */
import { refresh, type Resource, send, useResource } from "./request";
import type { ChartSpec, Result } from "./types";

const BOARDS_PATH = "/api/boards";

/** A chart apart from any one result. */
export type SavedChart = Omit<ChartSpec, "title" | "result">;

export interface Tile {
  id: string;
  title: string;
  source: string;
  sql: string;
  chart: SavedChart | null;
}

interface BoardFacts {
  id: string;
  name: string;
  updatedAt: string;
}

export interface BoardSummary extends BoardFacts {
  tileCount: number;
}

export interface Board extends BoardFacts {
  tiles: Tile[];
}

export interface TileRun {
  result: Result;
  ranAt: string;
}

/** Where a tile's statement comes from. Only editors may send its text. */
export type Origin = { chatId: string; resultId: string } | { source: string; sql: string };

export type Destination = { boardId: string } | { boardName: string };

export function useBoards(): Resource<{ boards: BoardSummary[] }> {
  return useResource(BOARDS_PATH, { dedupingInterval: 0 });
}

export function useBoard(id: string): Resource<Board> {
  return useResource(`${BOARDS_PATH}/${encodeURIComponent(id)}`, { dedupingInterval: 0 });
}

/** A change that fails may have met one from another tab, so the boards are fetched either way. */
function change<T = void>(...request: Parameters<typeof send>): Promise<T> {
  return send<T>(...request).finally(() => refresh(BOARDS_PATH));
}

export function changeBoard(
  id: string,
  to: { name: string } | { order: string[] },
): Promise<Board> {
  return change("PATCH", `${BOARDS_PATH}/${id}`, to);
}

/** The board itself is not fetched again, since it is gone. */
export async function deleteBoard(id: string): Promise<void> {
  await send("DELETE", `${BOARDS_PATH}/${id}`);
}

export function pinTile(
  pin: Origin & Destination & { title: string; chart?: SavedChart },
): Promise<{ board: BoardFacts }> {
  return change("POST", "/api/tiles", pin);
}

export function changeTile(id: string, to: Partial<Pick<Tile, "title" | "chart">>): Promise<void> {
  return change("PATCH", `/api/tiles/${id}`, to);
}

export function unpinTile(id: string): Promise<void> {
  return change("DELETE", `/api/tiles/${id}`);
}

export function runTile(id: string, signal: AbortSignal): Promise<TileRun> {
  return send("POST", `/api/tiles/${id}/run`, undefined, signal);
}
