import { type Resource, useResource, withQuery } from "./request";

const PAGE_SIZE = 50;

export interface AuditEntry {
  id: number;
  at: string;
  user: string;
  via: string;
  source: string;
  chat: string;
  action: string;
  verdict: string;
  detail: string;
  subject: string;
}

export interface AuditPage {
  entries: AuditEntry[];
  /** The `before` of the next page. */
  next?: number;
}

export type AuditFilter = Partial<
  Record<"q" | "user" | "source" | "chat" | "verdict" | "action" | "from" | "to", string>
>;

export function useAudit(filter: AuditFilter, before?: string): Resource<AuditPage> {
  return useResource(withQuery("/api/audit", { ...filter, before, limit: PAGE_SIZE }), {
    keepPreviousData: true,
    dedupingInterval: 0,
  });
}

/** The entry with this id, or else the one before it. */
export function useAuditFrom(id: number): Resource<AuditPage> {
  return useResource(withQuery("/api/audit", { before: id + 1, limit: 1 }));
}

export function auditExportPath(filter: AuditFilter, format: "csv" | "jsonl"): string {
  return withQuery("/api/audit/export", { ...filter, format });
}
