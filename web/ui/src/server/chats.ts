import { useEffect } from "react";
import useSWRInfinite, { type SWRInfiniteResponse } from "swr/infinite";

import { Store } from "../common/store";
import { type ApiError, getJson, send, withQuery } from "./request";
import type { ChatFacts, ChatSummary, Feedback, Message, OpenedChat } from "./types";

const CHATS_PER_PAGE = 50;

interface ChatPage {
  chats: ChatSummary[];
  more: boolean;
}

/** Counts the changes to the list of chats. SWR cannot find paged lists by their path. */
const listChanges = new Store(0);

/** The user's chats, newest first; only those that match, if there is a search. */
export function useChatPages(search: string): SWRInfiniteResponse<ChatPage, ApiError> {
  const pages = useSWRInfinite<ChatPage, ApiError>(
    (page) =>
      withQuery("/api/chats", { q: search, limit: CHATS_PER_PAGE, offset: page * CHATS_PER_PAGE }),
    getJson<ChatPage>,
    { revalidateAll: true, revalidateOnMount: true, keepPreviousData: true },
  );
  const { mutate } = pages;
  useEffect(() => listChanges.subscribe(() => void mutate()), [mutate]);
  return pages;
}

export function refreshChats(): void {
  listChanges.set(listChanges.get() + 1);
}

export function getChat(id: string): Promise<OpenedChat & { messages: Message[] }> {
  return getJson(`/api/chats/${encodeURIComponent(id)}`);
}

export type ChatChange = Partial<Pick<ChatFacts, "title" | "shared">>;

export async function changeChat(id: string, change: ChatChange): Promise<void> {
  await send("PATCH", `/api/chats/${id}`, change);
  refreshChats();
}

export async function deleteChat(id: string): Promise<void> {
  await send("DELETE", `/api/chats/${id}`);
  refreshChats();
}

export async function sendFeedback(
  id: string,
  messageId: string,
  feedback: Feedback,
): Promise<void> {
  await send("POST", `/api/chats/${id}/feedback`, { messageId, ...feedback });
}

export async function stopTurn(id: string): Promise<void> {
  await send("POST", `/api/chat/${id}/stop`);
}
