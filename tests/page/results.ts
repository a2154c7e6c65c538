import type { Cell, Column, Result } from "../../web/ui/src/server/types.ts";

/** Each column is written `name` or `name:kind`. */
export function resultOf(columns: string[], rows: Cell[][], id = "r1"): Result {
  const columnOf = (written: string): Column => {
    const [name, kind = "text"] = written.split(":");
    return { name, type: kind, kind: kind as Column["kind"] };
  };
  return {
    id,
    sql: "",
    columns: columns.map(columnOf),
    rows,
    truncated: false,
    ms: 1,
    warnings: [],
  };
}
