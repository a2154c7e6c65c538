import type { Cell, Column } from "../server/types";

const PLAIN_NUMBER = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i;
// A spreadsheet also looks for a formula after leading space, and behind a quote that it strips.
const FORMULA = /^[\s"]*[=+\-@＝＋－＠]/;

function fieldOf(cell: Cell, isNumber: boolean): string {
  if (cell === null) return "";
  const text = FORMULA.test(cell) && !(isNumber && PLAIN_NUMBER.test(cell)) ? `'${cell}` : cell;
  return /[\t\n\r"]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** Rows as a spreadsheet pastes them. Text that it would run as a formula gets an apostrophe. */
export function toTabSeparated(columns: Column[], rows: Cell[][]): string {
  const header = columns.map(({ name }) => fieldOf(name, false));
  const body = rows.map((row) =>
    row.map((cell, index) => fieldOf(cell, columns[index]?.kind === "number")),
  );
  return [header, ...body].map((fields) => fields.join("\t")).join("\n");
}
