/** What every call to the server is made of. Each resource has a file of its own beside this one. */
import useSWR, { mutate, type SWRConfiguration, type SWRResponse } from "swr";

import type { Problem } from "./types";

export const STATUS_PATH = "/api/status";

export class ApiError extends Error implements Problem {
  readonly code: string;
  readonly hint?: string;
  readonly position?: number;
  readonly line?: number;
  readonly column?: number;

  constructor({ code, message, hint, position, line, column }: Problem) {
    super(message);
    this.code = code;
    this.hint = hint;
    this.position = position;
    this.line = line;
    this.column = column;
  }
}

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof ApiError && error.code === code;
}

export function problemOf(error: unknown): Problem {
  if (error instanceof ApiError) return error;
  return { code: "internal", message: error instanceof Error ? error.message : String(error) };
}

export function unreachable(): ApiError {
  return new ApiError({
    code: "network",
    message: "Assay cannot be reached.",
    hint: "Check your connection and that the server is running. If both are well, reload the page.",
  });
}

function waitHint(response: Response): string | undefined {
  const seconds = Number(response.headers.get("retry-after"));
  if (!(seconds > 0)) return undefined;
  if (seconds < 90) return `Try again in ${seconds} s.`;
  const minutes = Math.ceil(seconds / 60);
  return `Try again in ${minutes < 90 ? `${minutes} min` : `${Math.ceil(minutes / 60)} h`}.`;
}

async function errorOf(response: Response): Promise<ApiError> {
  // A proxy in front of the server answers in its own format.
  const body = (await response.json().catch(() => null)) as { error?: Partial<Problem> } | null;
  return new ApiError({
    code: "http",
    message: `The server answered with status ${response.status}.`,
    hint: waitHint(response),
    ...(body?.error?.message ? body.error : {}),
  });
}

/** `fetch` that throws an ApiError for every failure but the caller's own abort. */
export async function request(path: RequestInfo | URL, init?: RequestInit): Promise<Response> {
  const response = await fetch(path, init).catch((error: unknown) => {
    if (init?.signal?.aborted) throw error;
    throw unreachable();
  });
  if (response.ok) return response;
  if (response.status === 401) void mutate(STATUS_PATH, null, { revalidate: false });
  throw await errorOf(response);
}

/** A path with its query, leaving out what is undefined or empty. */
export function withQuery(
  path: string,
  query: Record<string, string | number | undefined>,
): string {
  const pairs = Object.entries(query).flatMap(([name, value = ""]) =>
    value === "" ? [] : [[name, String(value)]],
  );
  return pairs.length > 0 ? `${path}?${new URLSearchParams(pairs)}` : path;
}

export async function getJson<T>(path: string): Promise<T> {
  return (await (await request(path)).json()) as T;
}

/** Sends JSON, and resolves to the reply's, if it has any. */
export async function send<T = void>(
  method: "POST" | "PUT" | "PATCH" | "DELETE",
  path: string,
  body?: object,
  signal?: AbortSignal,
): Promise<T> {
  const headers = { "content-type": "application/json" };
  const response = await request(path, { method, headers, body: JSON.stringify(body), signal });
  const text = await response.text();
  return (text ? JSON.parse(text) : undefined) as T;
}

export type Resource<T> = SWRResponse<T, ApiError>;

/** What a path holds, cached and shared among components. A null path fetches nothing. */
export function useResource<T>(
  path: string | null,
  options?: SWRConfiguration<T, ApiError>,
): Resource<T> {
  return useSWR<T, ApiError>(path, getJson<T>, { shouldRetryOnError: false, ...options });
}

/** Fetches again every resource in use whose path starts with the prefix. */
export async function refresh(prefix: string): Promise<void> {
  await mutate((path) => typeof path === "string" && path.startsWith(prefix));
}
