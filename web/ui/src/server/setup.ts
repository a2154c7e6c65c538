import { refresh, type Resource, send, useResource } from "./request";

const SETUP_PATH = "/api/setup";

export interface Check {
  name: "database" | "role" | "remote" | "catalog" | "model" | "administrator" | "jail";
  source?: string;
  status: "ok" | "warning" | "failed";
  message: string;
  hint?: string;
}

/** Each fetch tests every source. */
export function useChecks(): Resource<{ checks: Check[] }> {
  return useResource(SETUP_PATH, { revalidateOnFocus: false });
}

export function refreshChecks(): Promise<void> {
  return refresh(SETUP_PATH);
}

export function testModel(): Promise<{ name: string }> {
  return send("POST", "/api/model/test");
}
