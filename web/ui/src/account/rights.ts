import { countOf } from "../common/format";
import type { Role } from "../server/types";

export const ROLES: Record<Role, { label: string; may: string }> = {
  viewer: { label: "Viewer", may: "Asks questions" },
  editor: { label: "Editor", may: "Asks questions, runs SQL and edits the catalog" },
  administrator: { label: "Administrator", may: "Does everything, and manages users and sources" },
};

export function describeSources(sources: string[] | null): string {
  return sources ? sources.join(", ") || "None" : "All";
}

export function describeBudget(dailyTokens: number | null): string {
  if (dailyTokens === null) return "Default";
  return dailyTokens === 0 ? "No limit" : countOf(dailyTokens, "token");
}
