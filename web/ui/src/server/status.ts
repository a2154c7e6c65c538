import useSWR from "swr";

import {
  getJson,
  hasCode,
  refresh,
  type Resource,
  send,
  STATUS_PATH,
  useResource,
} from "./request";
import type { Me, Status } from "./types";

const RECHECK_MS = 5000;

async function getStatus(): Promise<Status | null> {
  try {
    return await getJson<Status>(STATUS_PATH);
  } catch (error) {
    if (hasCode(error, "unauthorized")) return null;
    throw error;
  }
}

function recheckInterval(status: Status | null | undefined): number {
  const troubled = status?.sources.some(({ ok, catalog }) => !ok || catalog?.problems.length);
  return troubled ? RECHECK_MS : 0;
}

/** The data is null while nobody is signed in. Screens read it through `useWorkspace`. */
export function useStatus(): Resource<Status | null> {
  // SWR asks again for an interval that was 0 only when the function is a new one.
  return useSWR(STATUS_PATH, getStatus, {
    refreshInterval: (status?: Status | null) => recheckInterval(status),
  });
}

export function refreshStatus(): Promise<void> {
  return refresh(STATUS_PATH);
}

export function useMe(): Resource<Me> {
  return useResource("/api/me", { revalidateIfStale: false, revalidateOnFocus: false });
}

export type Credentials = { token: string } | { name: string; password: string };

/** Loads the page afresh, so that nothing of an earlier user's stays in memory. */
export async function signIn(credentials: Credentials): Promise<void> {
  await send("POST", "/api/signin", credentials);
  const url = new URL(location.href);
  url.searchParams.delete("signin");
  history.replaceState(null, "", url);
  location.reload();
}

/** Loads the page afresh too. */
export async function signOut(): Promise<void> {
  await send("POST", "/api/signout");
  location.assign("/");
}
