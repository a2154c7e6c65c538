import { refresh, type Resource, send, useResource, withQuery } from "./request";
import type { Result, VerifiedQuery } from "./types";

const SUGGESTIONS_PATH = "/api/suggestions";

export function useSuggestions(source: string): Resource<{ questions: string[] }> {
  return useResource(withQuery(SUGGESTIONS_PATH, { source }), { shouldRetryOnError: true });
}

/** Resolves to the new file's path in the catalog. */
export async function saveVerifiedQuery(source: string, query: VerifiedQuery): Promise<string> {
  const route = withQuery("/api/catalog/queries", { source });
  const { path } = await send<{ path: string }>("POST", route, query);
  void refresh(SUGGESTIONS_PATH);
  return path;
}

export function runSql(source: string, sql: string, signal?: AbortSignal): Promise<Result> {
  return send("POST", withQuery("/api/sql", { source }), { sql }, signal);
}
