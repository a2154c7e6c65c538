/** The shapes of docs/http-api.md. */
import type { UIMessage } from "ai";

export interface Problem {
  code: string;
  message: string;
  hint?: string;
}

/** The engine's exact text, or null. */
export type Cell = string | null;

export interface Column {
  name: string;
  type: string;
  kind: "number" | "date" | "boolean" | "text";
}

export interface Result {
  id: string;
  sql: string;
  columns: Column[];
  rows: Cell[][];
  truncated: boolean;
  ms: number;
  warnings: Problem[];
}

export interface ChartSpec {
  chartType: "bar" | "line" | "area" | "pie" | "scatter" | "metric";
  title: string;
  x?: string;
  y: string[];
  series?: string;
  stacked?: boolean;
  result: string;
}

export interface CommandOutput {
  stdout: string;
  stderr: string;
  exitCode: number;
  truncated: boolean;
}

export interface TurnMetadata {
  status?: "complete" | "stopped" | "failed";
  mode?: "model" | "verified" | "unanswered";
  timeZone?: string;
  error?: Problem;
  suggestions?: string[];
}

/** A call's input is whatever the model sent, so it is unknown until looked at. */
interface Call<Output> {
  input: unknown;
  output: Output;
}

export type Message = UIMessage<
  TurnMetadata,
  Record<never, never>,
  { executeCommand: Call<CommandOutput>; executeSQL: Call<Result>; generateChart: Call<ChartSpec> }
>;

export interface ChatSummary {
  id: string;
  title: string;
  updatedAt: string;
}

export interface Source {
  name: string;
  engine: "postgres" | "sqlite";
  database: string;
  demo: boolean;
  ok: boolean;
  timeZone?: string;
  catalog?: { origin: "folder" | "generated" | "demo"; tables: number };
  error?: Problem;
}

export interface Status {
  version: string;
  model: { mode: "model"; provider: string; name: string } | { mode: "verified" };
  sources: Source[];
}
