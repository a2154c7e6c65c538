/** The programs that the benchmark runs in turn. Each becomes a column of its table. */
import { type Server, startServer } from "../support/assay.ts";

export interface Setting {
  databaseUrl: string;
  catalog: string;
  /** ANTHROPIC_BASE_URL and ANTHROPIC_API_KEY. */
  modelEnv: Record<string, string>;
}

/** A server whose POST /api/chat speaks the AI SDK's stream protocol. */
export type Running = Pick<Server, "pid" | "fetch" | "stop">;

export interface Subject {
  name: string;
  start(setting: Setting): Promise<Running>;
}

export const subjects: Subject[] = [
  {
    name: "Assay",
    start: ({ databaseUrl, catalog, modelEnv }) =>
      startServer({ env: { DATABASE_URL: databaseUrl, ASSAY_CATALOG: catalog, ...modelEnv } }),
  },
];
