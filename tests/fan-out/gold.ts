/** The public sets of PostgreSQL queries, by database. */
import { readFileSync } from "node:fs";
import { sharedPath } from "../support/paths.ts";

export interface Query {
  id: string;
  db: string;
  sql: string;
}

export interface GoldSet {
  set: string;
  file: string;
  /** Where its unqualified names are. */
  schema: string;
  hasRows: boolean;
  /** Whether to give each table that has no key one, from its rows. */
  addsKeys?: boolean;
  queries: Query[];
}

function readQueries(file: string): Map<string, Query[]> {
  const byDatabase = new Map<string, Query[]>();
  const lines = readFileSync(sharedPath(`data/${file}`), "utf8").trim();
  for (const line of lines.split("\n")) {
    const query = JSON.parse(line) as Query;
    byDatabase.set(query.db, [...(byDatabase.get(query.db) ?? []), query]);
  }
  return byDatabase;
}

export function goldSets(): GoldSet[] {
  const sets = [
    ["defog", "questions.postgres.jsonl"],
    ["bird", "questions.jsonl"],
    ["tpch", "queries.jsonl"],
    ["job", "queries.jsonl"],
  ] as const;
  const asPublished = sets.flatMap(([set, file]) =>
    [...readQueries(`${set}/${file}`)].map(([db, queries]) => ({
      set,
      file: sharedPath(`data/${set}/${set === "defog" ? `postgres/${db}` : "schema"}.sql`),
      schema: set === "bird" ? db : "public",
      hasRows: set === "defog",
      queries,
    })),
  );
  const withKeys = asPublished
    .filter(({ hasRows }) => hasRows)
    .map((gold) => ({ ...gold, set: `${gold.set} with keys`, addsKeys: true }));
  return [...asPublished, ...withKeys];
}

/** Makes a key of the fewest leading columns that are unique. */
export const ADD_KEYS = `DO $$
DECLARE t regclass; names text[];
BEGIN
  FOR t IN SELECT relid FROM pg_stat_user_tables
           WHERE relid NOT IN (SELECT indrelid FROM pg_index WHERE indisunique) LOOP
    names := ARRAY(SELECT quote_ident(attname) FROM pg_attribute
                   WHERE attrelid = t AND attnum > 0 ORDER BY attnum);
    FOR n IN 1..cardinality(names) LOOP
      BEGIN
        EXECUTE format('ALTER TABLE %s ADD PRIMARY KEY (%s)', t, array_to_string(names[:n], ','));
        EXIT;
      EXCEPTION WHEN unique_violation OR not_null_violation THEN NULL;
      END;
    END LOOP;
  END LOOP;
END $$`;
