import type { Join } from "../server/catalog";

const REVERSED: Partial<Record<Join["type"], Join["type"]>> = {
  "many-to-one": "one-to-many",
  "one-to-many": "many-to-one",
};

/** The same join, starting from this table. */
export function seenFrom(id: string, join: Join): Join {
  const { from, fromColumns, to, toColumns, type } = join;
  if (from === id) return join;
  const ends = { from: to, fromColumns: toColumns, to: from, toColumns: fromColumns };
  return { ...join, ...ends, type: REVERSED[type] ?? type };
}

export function conditionOf({ fromColumns, toColumns }: Join): string {
  return fromColumns.map((column, index) => `${column} = ${toColumns[index]}`).join(", ");
}

/** Another table's name, without the schema if it shares this one. */
export function nameIn(schema: string, id: string): string {
  return id.startsWith(`${schema}.`) ? id.slice(schema.length + 1) : id;
}
