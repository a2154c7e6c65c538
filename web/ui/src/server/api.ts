/** The one module that talks to the server. */
import { DefaultChatTransport } from "ai";
import useSWR, { mutate, type SWRResponse } from "swr";
import useSWRInfinite, { unstable_serialize, type SWRInfiniteResponse } from "swr/infinite";

import type { ChatSummary, Message, Problem, Status, VerifiedQuery } from "./types";

const STATUS_PATH = "/api/status";
const SUGGESTIONS_PATH = "/api/suggestions";
const CHATS_PER_PAGE = 50;
const RECHECK_MS = 5000;

export class ApiError extends Error implements Problem {
  readonly code: string;
  readonly hint?: string;

  constructor({ code, message, hint }: Problem) {
    super(message);
    this.code = code;
    this.hint = hint;
  }
}

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof ApiError && error.code === code;
}

export function problemOf(error: unknown): Problem {
  if (error instanceof ApiError) return error;
  return { code: "internal", message: error instanceof Error ? error.message : String(error) };
}

async function errorOf(response: Response): Promise<ApiError> {
  // A proxy in front of the server answers in its own format.
  const body = (await response.json().catch(() => null)) as { error?: Partial<Problem> } | null;
  return new ApiError({
    code: "http",
    message: `The server answered with status ${response.status}.`,
    ...(body?.error?.message ? body.error : {}),
  });
}

/** `fetch` that throws an ApiError for every failure but the caller's own abort. */
async function request(path: RequestInfo | URL, init?: RequestInit): Promise<Response> {
  const response = await fetch(path, init).catch((error: unknown) => {
    if (init?.signal?.aborted) throw error;
    throw new ApiError({
      code: "network",
      message: "Assay cannot be reached.",
      hint: "Check your connection and that the server is running.",
    });
  });
  if (response.ok) return response;
  if (response.status === 401) void mutate(STATUS_PATH, null, { revalidate: false });
  throw await errorOf(response);
}

async function getJson<T>(path: string): Promise<T> {
  return (await (await request(path)).json()) as T;
}

function post(path: string, body: object = {}): Promise<Response> {
  const headers = { "content-type": "application/json" };
  return request(path, { method: "POST", headers, body: JSON.stringify(body) });
}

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

/** The data is null while nobody is signed in. */
export function useStatus(): SWRResponse<Status | null, ApiError> {
  // SWR asks again for an interval that was 0 only when the function is a new one.
  return useSWR(STATUS_PATH, getStatus, {
    refreshInterval: (status?: Status | null) => recheckInterval(status),
  });
}

export async function refreshStatus(): Promise<void> {
  await mutate(STATUS_PATH);
}

export async function signIn(token: string): Promise<void> {
  await post("/api/signin", { token });
  await refreshStatus();
}

/** Loads the page afresh, so that no chat stays in memory. */
export async function signOut(): Promise<void> {
  await post("/api/signout");
  location.assign("/");
}

export function useSuggestions(): SWRResponse<{ questions: string[] }, ApiError> {
  return useSWR(SUGGESTIONS_PATH, getJson<{ questions: string[] }>);
}

/** Resolves to the new file's path in the catalog. */
export async function saveVerifiedQuery(query: VerifiedQuery): Promise<string> {
  const { path } = (await (await post("/api/catalog/queries", query)).json()) as { path: string };
  void mutate(SUGGESTIONS_PATH);
  return path;
}

interface ChatPage {
  chats: ChatSummary[];
  more: boolean;
}

function chatPagePath(page: number): string {
  return `/api/chats?limit=${CHATS_PER_PAGE}&offset=${page * CHATS_PER_PAGE}`;
}

export function useChatPages(): SWRInfiniteResponse<ChatPage, ApiError> {
  return useSWRInfinite(chatPagePath, getJson<ChatPage>, { revalidateAll: true });
}

export async function refreshChats(): Promise<void> {
  await mutate(unstable_serialize(chatPagePath));
}

export async function getMessages(chatId: string): Promise<Message[]> {
  return (await getJson<{ messages: Message[] }>(`/api/chats/${chatId}`)).messages;
}

export async function deleteChat(chatId: string): Promise<void> {
  await request(`/api/chats/${chatId}`, { method: "DELETE" });
  await refreshChats();
}

export async function stopTurn(chatId: string): Promise<void> {
  await post(`/api/chat/${chatId}/stop`);
}

/** The server owns the history, and reads only a question or the decisions on a reply. */
function essentialsOf({ id, role, parts }: Message): Message {
  const isDecision = (part: Message["parts"][number]): boolean =>
    "state" in part && part.state === "approval-responded";
  return { id, role, parts: role === "user" ? parts : parts.filter(isDecision) };
}

export const chatTransport = new DefaultChatTransport<Message>({
  async fetch(path, init) {
    const response = await request(path, init);
    // A chat is listed from the moment its stream opens.
    void refreshChats();
    return response;
  },
  prepareSendMessagesRequest: ({ id, messages, trigger, body }) => ({
    body: { ...body, id, trigger, messages: messages.slice(-1).map(essentialsOf) },
  }),
});
