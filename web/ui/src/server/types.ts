/** The shapes of docs/http-api.md. */
import type { UIMessage } from "ai";

export interface Problem {
  code: string;
  message: string;
  hint?: string;
  /** Where in a statement or a file, counting from 1. */
  position?: number;
  line?: number;
  column?: number;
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

export interface FoundValues {
  values: { value: string; rows: string }[];
  close: boolean;
  truncated: boolean;
}

/** A place in a result: a cell, or a whole row or column. Both count from 0. */
export interface Spot {
  row?: number;
  column?: number;
}

export interface Figure extends Spot {
  text: string;
  status: "supported" | "unsupported";
  /** In code points of the answer's Markdown. */
  offset: number;
  result?: string;
  how?: string;
}

export interface Remarks {
  warnings: Problem[];
  assumptions: string[];
  caveats: string[];
}

export interface Approval extends Remarks {
  id: string;
  toolCallId: string;
  sql: string;
  tables: string[];
  estimate: { rows?: number; cost?: number };
}

export interface Decision {
  id: string;
  approved: boolean;
  /** The user's edit. */
  sql?: string;
  reason?: string;
}

export interface VerifiedQuery {
  question: string;
  sql: string;
  chart?: ChartSpec;
}

export interface TurnMetadata extends Partial<Remarks> {
  status?: "complete" | "awaiting-approval" | "stopped" | "failed";
  mode?: "model" | "question" | "verified" | "unanswered";
  timeZone?: string;
  error?: Problem;
  suggestions?: string[];
  figures?: Figure[];
  confidence?: "high" | "medium" | "low" | "none";
  verifiedQuery?: { question: string; path: string };
  approvals?: Approval[];
  feedback?: Feedback;
}

/** A call's input is whatever the model sent, so it is unknown until looked at. */
interface Call<Output> {
  input: unknown;
  output: Output;
}

export type Message = UIMessage<
  TurnMetadata,
  { superseded: object },
  {
    executeCommand: Call<CommandOutput>;
    searchCatalog: Call<{ tables: { name: string }[] }>;
    findValues: Call<FoundValues>;
    askUser: Call<{ question: string; choices: string[] }>;
    executeSQL: Call<Result>;
    semanticSearch: Call<Result>;
    generateChart: Call<ChartSpec>;
  }
>;

export interface Feedback {
  rating: "up" | "down" | null;
  comment?: string;
}

export interface ChatFacts {
  title: string;
  source: string;
  shared: boolean;
}

export interface OpenedChat extends ChatFacts {
  /** False for a chat that someone else has shared. */
  mine: boolean;
}

export interface ChatSummary extends ChatFacts {
  id: string;
  updatedAt: string;
}

export interface CatalogProblem {
  path: string;
  line: number;
  message: string;
}

export interface Source {
  name: string;
  engine: string;
  database: string;
  demo: boolean;
  ok: boolean;
  timeZone?: string;
  catalog?: {
    origin: "folder" | "generated" | "demo";
    tables: number; // Views included.
    views: number;
    problems: CatalogProblem[];
  };
  error?: Problem;
}

export type Role = "viewer" | "editor" | "administrator";

export interface Me {
  name: string;
  role: Role;
  sources: string[] | null;
  databaseRole: string | null;
  dailyTokens: number | null;
  hasPassword: boolean;
  signedInBy: "session" | "token" | "proxy";
}

export interface Status {
  user: { name: string; role: Role };
  version: string;
  model: { mode: "model"; provider: string; name: string } | { mode: "verified" };
  sources: Source[];
}
