import { getJson, refresh, type Resource, send, useResource } from "./request";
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

async function refreshConnections(): Promise<void> {
  await Promise.all([refresh(PATH), refreshChecks(), refreshStatus()]);
}

/** Tests every source, and brings what is shown of them up to date. */
export async function testConnections(): Promise<Connection[]> {
  const { connections } = await getJson<{ connections: Connection[] }>(PATH);
  await refreshConnections();
  return connections;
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
