import { LOCALE } from "../common/format";
import type { Cell } from "../server/types";

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

// Ticks are round numbers, so the spare digits appear only where neighbours need them to differ.
const COMPACT = new Intl.NumberFormat(LOCALE, { notation: "compact", maximumSignificantDigits: 7 });
const SCIENTIFIC = new Intl.NumberFormat(LOCALE, { notation: "scientific" });
const HEADLINE = new Intl.NumberFormat(LOCALE, {
  useGrouping: "min2",
  maximumFractionDigits: 2,
  maximumSignificantDigits: 3,
  roundingPriority: "morePrecision",
});
const HEADLINE_MONEY = new Intl.NumberFormat(LOCALE, {
  useGrouping: "min2",
  minimumFractionDigits: 2,
});
const PERCENT = new Intl.NumberFormat(LOCALE, { style: "percent", minimumFractionDigits: 1 });

/** Null for whatever has no place on an axis: NULL, NaN, infinity and text. */
export function toNumber(cell: Cell): number | null {
  const value = cell !== null && DECIMAL.test(cell) ? Number(cell) : NaN;
  return Number.isFinite(value) ? value : null;
}

/** 10500000 is "10.5M". */
export function formatTick(value: number): string {
  const size = Math.abs(value);
  return (size >= 1e15 || (size > 0 && size < 1e-6) ? SCIENTIFIC : COMPACT).format(value);
}

/** Groups the digits and shortens a long fraction. Formatting the text itself loses no whole digit. */
export function formatHeadline(cell: Cell): string {
  if (cell === null || toNumber(cell) === null) return cell ?? "NULL";
  return (/\.\d\d$/.test(cell) ? HEADLINE_MONEY : HEADLINE).format(cell as `${number}`);
}

export function formatShare(share: number): string {
  return PERCENT.format(share);
}
