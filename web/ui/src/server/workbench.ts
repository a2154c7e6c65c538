/** The routes of docs/workbench.md. */
import type { SavedChart } from "./boards";
import { refresh, type Resource, send, useResource, withQuery } from "./request";
import type { Problem, Result } from "./types";

const HISTORY_PATH = "/api/workbench/history";

export interface Name {
  name: string;
  /** Where SQL cannot take the name bare. */
  quoted?: string;
}

export interface NamedTable extends Name {
  id: string;
  /** Only where SQL must name it. */
  schema?: Name;
  view: boolean;
  columns: (Name & { type: string })[];
}

export interface Starter {
  kind: "browse" | "count" | "category" | "time";
  title: string;
  sql: string;
  chart?: SavedChart;
}

export interface TableStarters {
  table: NamedTable;
  description: string;
  starters: Starter[];
}

export interface Estimates {
  rows?: number;
  cost?: number;
}

export interface PlanStep extends Estimates {
  depth: number;
  operation: string;
  subject?: string;
  details: { name: string; text: string }[];
}

export interface Plan extends Estimates {
  tables: string[];
  warnings: Problem[];
  steps: PlanStep[];
  truncated: boolean;
  withheld: boolean;
}

export interface PastRun {
  id: string;
  sql: string;
  ranAt: string;
  outcome: { error: string } | { rows: number; truncated: boolean; ms: number };
}

export function useNames(source: string): Resource<{ tables: NamedTable[] }> {
  return useResource(withQuery("/api/workbench/names", { source }), { revalidateOnFocus: false });
}

export function useStarters(source: string, table: string): Resource<TableStarters> {
  return useResource(withQuery("/api/workbench/starters", { source, table }));
}

export function useHistory(source: string): Resource<{ history: PastRun[] }> {
  return useResource(withQuery(HISTORY_PATH, { source }), { dedupingInterval: 0 });
}

/** Forgets one statement, or without an id all. */
export async function forgetHistory(source: string, id?: string): Promise<void> {
  await send("DELETE", withQuery(id ? `${HISTORY_PATH}/${id}` : HISTORY_PATH, { source }));
  await refresh(HISTORY_PATH);
}

export function runStatement(source: string, sql: string, signal: AbortSignal): Promise<Result> {
  return send<Result>("POST", "/api/workbench/run", { source, sql }, signal).finally(
    () => void refresh(HISTORY_PATH),
  );
}

export function planStatement(source: string, sql: string, signal: AbortSignal): Promise<Plan> {
  return send("POST", "/api/workbench/plan", { source, sql }, signal);
}
