import { request, unreachable } from "./request";
import type { Result } from "./types";

export type Format = "csv" | "xlsx";

export type Subject =
  | { chatId: string; resultId: string; full?: boolean }
  | { tileId: string }
  | { source: string; sql: string }
  | { result: Result };

/** Asks for the whole file at once, so that a failure comes with its reason. */
export async function fetchExport(
  format: Format,
  subject: Subject,
  signal?: AbortSignal,
): Promise<Blob> {
  const response = await request("/api/export", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ format, whole: true, ...subject }),
    signal,
  });
  return response.blob().catch(() => Promise.reject(unreachable()));
}
