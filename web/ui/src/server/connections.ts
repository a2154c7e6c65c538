import { refresh, type Resource, send, useResource } from "./request";
import { refreshChecks } from "./setup";
import { refreshStatus } from "./status";
import type { Source } from "./types";

const PATH = "/api/connections";

export interface Connection extends Pick<
  Source,
  "name" | "engine" | "database" | "demo" | "ok" | "error"
> {
  origin: "store" | "settings";
  updatedBy?: string;
  updatedAt?: string;
}

export interface Credential {
  url: string;
  token?: string;
  dialect?: string;
}

export interface ConnectionTest {
  database: string;
  version: string;
  excessRights?: string;
  databases: string[];
  truncated: boolean;
}

export function useConnections(): Resource<{ connections: Connection[] }> {
  return useResource(PATH);
}

/** Tests every source again. */
export async function refreshConnections(): Promise<void> {
  await Promise.all([refresh(PATH), refreshChecks(), refreshStatus()]);
}

export function testConnection(credential: Credential): Promise<ConnectionTest> {
  return send("POST", `${PATH}/test`, credential);
}

export function addConnection(name: string, credential: Credential): Promise<void> {
  return send("POST", PATH, { name, ...credential }).then(refreshConnections);
}

export function replaceConnection(name: string, credential: Credential): Promise<void> {
  return send("PUT", `${PATH}/${name}`, credential).then(refreshConnections);
}

export function removeConnection(name: string): Promise<void> {
  return send("DELETE", `${PATH}/${name}`).then(refreshConnections);
}
