import type { Database } from "../support/postgres.ts";
import type { Rounds } from "./report.ts";
import type { Turn } from "./scripted-turn.ts";
import type { Setting } from "./subjects.ts";

export interface Plan extends Rounds, Setting {
  database: Database;
  turn: Turn;
}

/** Measures one kind of work, and returns a table whose first row is its heading. */
export type Section = (plan: Plan) => Promise<string[][]>;
