/** Tools in the shapes of MongrelDB's, in front of an SQLite database in memory. */
import { DatabaseSync } from "node:sqlite";
import { z } from "zod";
import type { Json } from "../json.ts";

export interface ToolResult {
  [member: string]: unknown;
  content: { type: "text"; text: string }[];
  isError?: boolean;
}

export interface Tool {
  name: string;
  input: z.ZodRawShape;
  run: (input: Json, signal: AbortSignal) => ToolResult | Promise<ToolResult>;
}

const BIGINT_MARK = "\u0001";

export function textResult(text: string, isError = false): ToolResult {
  return { content: [{ type: "text", text }], isError };
}

/** Writes a bigint as a JSON number with all its digits. */
export function jsonResult(value: unknown): ToolResult {
  const marked = JSON.stringify(value, (_, item: unknown) =>
    typeof item === "bigint" ? BIGINT_MARK + item.toString() : item,
  );
  return textResult(marked.replaceAll(/"\\u0001(-?\d+)"/g, "$1"));
}

export interface TableTools {
  tools: Tool[];
  database: DatabaseSync;
  /** Every statement that the query tool was given. */
  statements: string[];
  /** How many endless statements the client has called off. */
  abandoned: { count: number };
}

/** A statement with a column called "endless" is never answered. */
export function tableTools(setUp = "", { hidesEngine = true } = {}): TableTools {
  const database = new DatabaseSync(":memory:");
  const statements: string[] = [];
  const abandoned = { count: 0 };
  const all = (sql: string, ...values: string[]): Json[] => database.prepare(sql).all(...values);
  database.exec(setUp);

  const describe = (table: string) => ({
    name: table,
    columns: all("SELECT * FROM pragma_table_info(?)", table).map((column) => ({
      id: column.cid,
      name: column.name,
      typeName: column.type,
      flags: column.pk ? ["PRIMARY_KEY"] : column.notnull ? [] : ["NULLABLE"],
    })),
    indexes: [],
    foreignKeys: all("SELECT * FROM pragma_foreign_key_list(?)", table).map((key) => ({
      name: `${table}_${key.from}`,
      columns: [key.from],
      refTable: key.table,
      refColumns: [key.to],
    })),
  });

  function execute({ sql, max_rows = 500 }: Json, signal: AbortSignal) {
    statements.push(sql);
    if (sql.includes("AS endless")) {
      signal.addEventListener("abort", () => abandoned.count++);
      return new Promise<never>(() => {});
    }
    if (hidesEngine && sql.includes("sqlite_version")) return textResult("Invalid function", true);
    const statement = database.prepare(sql);
    statement.setReadBigInts(true);
    statement.setReturnArrays(true);
    const rows = statement.all();
    return jsonResult({
      columns: statement.columns().map(({ name }) => name),
      rows: rows.slice(0, max_rows),
      truncated: rows.length > max_rows,
      statementKind: "query",
    });
  }

  const list = () =>
    all("SELECT name FROM sqlite_schema WHERE type = 'table'").map(({ name }) => ({
      name,
      rowCount: all(`SELECT count(*) AS n FROM "${name}"`)[0].n,
    }));
  const unwanted = () => textResult("the wrong tool was called", true);
  const table = z.string();
  const tools: Tool[] = [
    { name: "semantic_search", input: { table, query: z.string() }, run: unwanted },
    { name: "install_dense_ann", input: { table }, run: unwanted },
    { name: "list_embedding_providers", input: {}, run: unwanted },
    { name: "database_overview", input: {}, run: unwanted },
    { name: "list_tables", input: {}, run: () => jsonResult(list()) },
    { name: "describe_table", input: { table }, run: (input) => jsonResult(describe(input.table)) },
    {
      name: "execute_sql",
      input: { sql: z.string(), max_rows: z.number().int().min(1).max(10000).optional() },
      run: execute,
    },
  ];
  return { tools, database, statements, abandoned };
}
