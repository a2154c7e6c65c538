import type { ChatSummary } from "../server/types";

const AGES = [
  { age: "Today", daysBack: 0 },
  { age: "Yesterday", daysBack: 1 },
  { age: "Previous 7 days", daysBack: 7 },
];

/** Groups chats, newest first, by the user's own calendar. */
export function groupByAge(
  chats: ChatSummary[],
  now: Date,
): { age: string; chats: ChatSummary[] }[] {
  const midnight = (daysBack: number): Date =>
    new Date(now.getFullYear(), now.getMonth(), now.getDate() - daysBack);
  const groups = new Map<string, ChatSummary[]>();
  for (const chat of chats) {
    const age =
      AGES.find(({ daysBack }) => new Date(chat.updatedAt) >= midnight(daysBack))?.age ?? "Older";
    const group = groups.get(age) ?? [];
    group.push(chat);
    groups.set(age, group);
  }
  return [...groups].map(([age, members]) => ({ age, chats: members }));
}
