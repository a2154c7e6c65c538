import { refresh, type Resource, send, useResource, withQuery } from "./request";
import { refreshChecks } from "./setup";
import { refreshStatus } from "./status";
import type { Me } from "./types";

const USERS_PATH = "/api/users";
const TOKENS_PATH = "/api/tokens";

export interface User extends Omit<Me, "signedInBy"> {
  disabled: boolean;
  createdAt: string;
}

export type UserChange = Partial<
  Pick<User, "role" | "sources" | "databaseRole" | "dailyTokens" | "disabled"> & {
    password: string | null;
  }
>;

export interface Token {
  id: string;
  user: string;
  label: string;
  createdAt: string;
  expiresAt: string | null;
}

export interface UsageRow {
  day: string;
  user: string;
  turns: number;
  tokens: number;
}

export interface Usage {
  today: string;
  dailyTokens: number;
  usage: UsageRow[];
}

export function useUsers(): Resource<{ users: User[] }> {
  return useResource(USERS_PATH);
}

/** The status goes first, since the user may have given up the right to read the rest. */
async function refreshUsers(): Promise<void> {
  await refreshStatus();
  await Promise.all([refresh(USERS_PATH), refresh("/api/me")]);
  void refreshChecks();
}

function pathOf(name: string): string {
  return `${USERS_PATH}/${encodeURIComponent(name)}`;
}

export function addUser(name: string, fields: UserChange): Promise<void> {
  return send("POST", USERS_PATH, { name, ...fields }).then(refreshUsers);
}

export function changeUser(name: string, change: UserChange): Promise<void> {
  return send("PATCH", pathOf(name), change).then(refreshUsers);
}

export function removeUser(name: string): Promise<void> {
  return send("DELETE", pathOf(name)).then(refreshUsers);
}

export function changePassword(current: string, password: string): Promise<void> {
  return send("POST", "/api/me/password", { current, password });
}

/** One's own, or everyone's for an administrator. */
export function useTokens(): Resource<{ tokens: Token[] }> {
  return useResource(TOKENS_PATH, { dedupingInterval: 0 });
}

/** Resolves to the secret, which is never given again. */
export async function createToken(
  user: string,
  label: string,
  days: number | null,
): Promise<string> {
  const { token } = await send<{ token: string }>("POST", TOKENS_PATH, { user, label, days });
  void refresh(TOKENS_PATH);
  return token;
}

export async function revokeToken(id: string): Promise<void> {
  await send("DELETE", `${TOKENS_PATH}/${id}`);
  await refresh(TOKENS_PATH);
}

/** One's own, or everyone's for an administrator. */
export function useUsage(days: number): Resource<Usage> {
  return useResource(withQuery("/api/usage", { days }));
}
