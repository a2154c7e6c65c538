import { LOCALE } from "../common/format";
import type { Cell } from "../server/types";

export const YEAR = /^(19|20)\d\d$/;
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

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

/** 10500000 is "10.5M". */
export function formatTick(value: number): string {
  const size = Math.abs(value);
  return (size >= 1e15 || (size > 0 && size < 1e-6) ? SCIENTIFIC : COMPACT).format(value);
}

/** Groups the digits and shortens a long fraction. Formatting the text itself loses no whole digit. */
export function formatHeadline(cell: Cell): string {
  if (cell === null || toNumber(cell) === null || YEAR.test(cell)) return cell ?? "NULL";
  return (/\.\d\d$/.test(cell) ? HEADLINE_MONEY : HEADLINE).format(cell as `${number}`);
}

export function formatShare(share: number): string {
  return PERCENT.format(share);
}
