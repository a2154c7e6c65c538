import { readFileSync } from "node:fs";
import { sharedPath } from "./paths.ts";

interface Gold {
  db: string;
  sql: string;
  sql_alternatives?: string[];
}

/** The gold queries of a file, by database. */
export function readGold(file: string): Map<string, string[]> {
  const queries = new Map<string, string[]>();
  for (const line of readFileSync(sharedPath(file), "utf8").trim().split("\n")) {
    const { db, sql, sql_alternatives = [] } = JSON.parse(line) as Gold;
    queries.set(db, [...(queries.get(db) ?? []), sql, ...sql_alternatives]);
  }
  return queries;
}
