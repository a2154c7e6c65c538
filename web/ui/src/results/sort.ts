import { LOCALE } from "../common/format";
import type { Column, Result } from "../server/types";

export interface Sort {
  column: number;
  descending: boolean;
}

const WORDS = new Intl.Collator(LOCALE, { numeric: true });
const DECIMAL = /^(-?\d+)(?:\.(\d+))?$/;
const OFFSET = /^(\d{4}-\d\d-\d\d)[ T]([\d:.]+)([+-]\d\d)(:\d\d)?$/;

function compare<T>(a: T, b: T): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

function compareNumbers(a: string, b: string): number {
  const [x, y] = [Number(a), Number(b)];
  // NaN, and text that SQLite let into the column, come after the numbers.
  if (Number.isNaN(x) || Number.isNaN(y))
    return compare(Number.isNaN(x), Number.isNaN(y)) || WORDS.compare(a, b);
  if (x !== y) return compare(x, y);
  // They may differ in digits that a double lacks.
  const [, wholeA, partA = ""] = DECIMAL.exec(a) ?? [];
  const [, wholeB, partB = ""] = DECIMAL.exec(b) ?? [];
  if (!wholeA || !wholeB) return 0;
  return compare(
    BigInt(wholeA + partA.padEnd(partB.length, "0")),
    BigInt(wholeB + partB.padEnd(partA.length, "0")),
  );
}

/** NaN for a time without an offset, whose text sorts rightly as it is. */
function instantOf(text: string): number {
  const [, day, clock, hours, minutes = ":00"] = OFFSET.exec(text) ?? [];
  return day ? Date.parse(`${day}T${clock}${hours}${minutes}`) : NaN;
}

const COMPARERS: Record<Column["kind"], (a: string, b: string) => number> = {
  number: compareNumbers,
  date: (a, b) => instantOf(a) - instantOf(b) || compare(a, b),
  boolean: compare,
  text: (a, b) => WORDS.compare(a, b),
};

/** The rows' indexes in the order to show. NULL comes last either way, and ties keep their order. */
export function orderOf({ columns, rows }: Result, sort: Sort | undefined): number[] {
  const order = rows.map((_, index) => index);
  const kind = sort && columns[sort.column]?.kind;
  if (!kind) return order;
  return order.sort((first, second) => {
    const a = rows[first]?.[sort.column] ?? null;
    const b = rows[second]?.[sort.column] ?? null;
    if (a === null || b === null) return compare(a === null, b === null);
    return sort.descending ? COMPARERS[kind](b, a) : COMPARERS[kind](a, b);
  });
}

/** Ascending, then descending, then the query's own order. */
export function nextSort(sort: Sort | undefined, column: number): Sort | undefined {
  if (sort?.column !== column) return { column, descending: false };
  return sort.descending ? undefined : { column, descending: true };
}
