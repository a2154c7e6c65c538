import { LOCALE } from "../common/format";
import type { Cell } from "../server/types";

export const YEAR = /^(19|20)\d\d$/;
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const LEAST_SHORTENED = 10_000;
/** Of their size: a double has no digits for ticks that are closer. */
const FINEST_STEP = 1e-13;

// Ticks are round numbers, so the spare digits appear only where neighbours need them to differ.
const COMPACT = new Intl.NumberFormat(LOCALE, { notation: "compact", maximumSignificantDigits: 7 });
const SCIENTIFIC = new Intl.NumberFormat(LOCALE, { notation: "scientific" });
const HEADLINE = new Intl.NumberFormat(LOCALE, {
  maximumFractionDigits: 2,
  maximumSignificantDigits: 3,
  roundingPriority: "morePrecision",
});
const HEADLINE_MONEY = new Intl.NumberFormat(LOCALE, {
  minimumFractionDigits: 2,
});
const PERCENT = new Intl.NumberFormat(LOCALE, { style: "percent", minimumFractionDigits: 1 });

/** Null for whatever has no place on an axis: NULL, NaN, infinity and text. */
export function toNumber(cell: Cell): number | null {
  const value = cell !== null && DECIMAL.test(cell) ? Number(cell) : NaN;
  return Number.isFinite(value) ? value : null;
}

/** Round numbers that just enclose the values, about `most` steps apart. Whole values get whole ticks. */
export function numberTicks(values: number[], most: number): number[] {
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  const rough = Math.max(
    (high - low || Math.abs(high) || 1) / most,
    Math.max(-low, high) * FINEST_STEP,
    values.every(Number.isInteger) ? 1 : 0,
  );
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((multiple) => multiple * power >= rough) ?? 10);
  const first = Math.floor(low / step);
  const steps = Math.max(Math.ceil(high / step) - first, 1);
  return Array.from({ length: steps + 1 }, (_, index) =>
    Number(((first + index) * step).toPrecision(15)),
  );
}

/** One form for all of an axis: 10500000 is "10.5M", but a year stays, and no two ticks read alike. */
export function tickFormatter(ticks: number[]): (value: number) => string {
  const largest = Math.max(...ticks.map(Math.abs));
  const short = largest >= 1e15 || (largest > 0 && largest < 1e-5) ? SCIENTIFIC : COMPACT;
  const isDistinct = new Set(ticks.map((tick) => short.format(tick))).size === ticks.length;
  if (!isDistinct || (short === COMPACT && largest < LEAST_SHORTENED)) return String;
  return (value) => (value === 0 ? "0" : short.format(value));
}

/** The exact total of cells that are numbers, or as near as can be if one has an exponent. */
export function addUp(cells: string[]): string {
  if (cells.some((cell) => /e/i.test(cell)))
    return String(Number(cells.reduce((sum, cell) => sum + Number(cell), 0).toPrecision(15)));
  const parts = cells.map((cell) => cell.split("."));
  const scale = parts.reduce((most, [, fraction = ""]) => Math.max(most, fraction.length), 0);
  const total = parts.reduce(
    (sum, [whole = "", fraction = ""]) => sum + BigInt(whole + fraction.padEnd(scale, "0")),
    0n,
  );
  const digits = String(total < 0 ? -total : total).padStart(scale + 1, "0");
  const unsigned = scale > 0 ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits;
  return total < 0 ? `-${unsigned}` : unsigned;
}

/** Groups the digits and shortens a long fraction. Formatting the text itself loses no whole digit. */
export function formatHeadline(cell: Cell): string {
  if (cell === null || toNumber(cell) === null || YEAR.test(cell)) return cell ?? "NULL";
  return (/\.\d\d$/.test(cell) ? HEADLINE_MONEY : HEADLINE).format(cell as `${number}`);
}

export function formatShare(share: number): string {
  return PERCENT.format(share);
}
