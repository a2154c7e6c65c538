/** The catalog's names, as the editor offers them. The server has spelt each for the dialect. */
import { type Completion, type CompletionSource, ifNotIn } from "@codemirror/autocomplete";
import type { SQLNamespace } from "@codemirror/lang-sql";

import type { Name, NamedTable } from "../server/workbench";
import { statementAt } from "./statements";

const WORD = /^[\p{L}\p{N}_$]*$/u;
const LAST_WORD = /[\p{L}\p{N}_$]*$/u;
const MAX_NAME = 128;
const NAMES = /"([^"]+)"|`([^`]+)`|[\p{L}\p{N}_$]+/gu;

export function spelt({ name, quoted }: Name): string {
  return quoted ?? name;
}

export function labelOf({ schema, name }: NamedTable): string {
  return schema ? `${schema.name}.${name}` : name;
}

function offer(name: Name, detail: string, boost = 1): Completion {
  return { label: name.name, apply: name.quoted, detail, boost };
}

function offerTable(table: NamedTable): Completion {
  return offer(table, table.view ? "view" : "table");
}

function offerColumns({ columns }: NamedTable): Completion[] {
  return columns.map((column) => offer(column, column.type, 2));
}

function keyOf(...path: (Name | undefined)[]): string {
  return path.flatMap((part) => part?.name.replaceAll(".", "\\.") ?? []).join(".");
}

/** For what follows a dot, aliases included, and for the tables that need no schema. */
export function namespaceOf(tables: NamedTable[]): SQLNamespace {
  const entries: [string, SQLNamespace][] = [
    ...tables.flatMap(({ schema }): [string, SQLNamespace][] =>
      schema ? [[keyOf(schema), { self: offer(schema, "schema"), children: [] }]] : [],
    ),
    ...tables.map((table): [string, SQLNamespace] => [
      keyOf(table.schema, table),
      { self: offerTable(table), children: offerColumns(table) },
    ]),
  ];
  return Object.fromEntries(entries);
}

/** For a bare word: the columns of the statement's tables, and the tables of other schemas. */
export function bareNames(tables: NamedTable[]): CompletionSource {
  const elsewhere = tables.flatMap(({ schema, ...table }) =>
    schema ? { ...offer(table, schema.name), apply: `${spelt(schema)}.${spelt(table)}` } : [],
  );
  const quiet = ["String", "QuotedIdentifier", "LineComment", "BlockComment", "."];

  return ifNotIn(quiet, ({ state, pos, explicit }) => {
    const from =
      pos - (LAST_WORD.exec(state.sliceDoc(Math.max(pos - MAX_NAME, 0), pos))?.[0].length ?? 0);
    if ((from === pos && !explicit) || state.sliceDoc(from - 1, from) === ".") return null;
    const statement = statementAt(state, pos);
    const words = state.sliceDoc(statement.from, statement.to).matchAll(NAMES);
    const named = new Set(
      Array.from(words, ([word, double, back]) => (double ?? back ?? word).toLowerCase()),
    );
    const columns = tables
      .filter(({ name }) => named.has(name.toLowerCase()))
      .flatMap(offerColumns);
    return { from, options: [...columns, ...elsewhere], validFor: WORD };
  });
}
