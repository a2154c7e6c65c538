/**
 * Time axes. A time is its wall-clock reading as the engine wrote it, held as if it were UTC,
 * so the browser's own zone never enters.
 */
import { LOCALE } from "../common/format";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

/** Coarsest first. Units of months have no fixed length, so `ms` is their average. */
const UNITS = {
  year: { ms: 365.25 * DAY, months: 12, multiples: [1, 2, 5, 10, 20, 50, 100, 500, 5000] },
  month: { ms: 30.44 * DAY, months: 1, multiples: [1, 2, 3, 6] },
  day: { ms: DAY, months: 0, multiples: [1, 2, 4, 7, 14] },
  minute: { ms: MINUTE, months: 0, multiples: [1, 5, 15, 30, 60, 180, 360, 720] },
  second: { ms: 1000, months: 0, multiples: [1, 5, 15, 30] },
};

export type Unit = keyof typeof UNITS;

const DATE = { year: "numeric", month: "short", day: "numeric" } as const;
const FIELDS: Record<Unit, Intl.DateTimeFormatOptions> = {
  year: { year: "numeric" },
  month: { year: "numeric", month: "short" },
  day: DATE,
  minute: { ...DATE, hour: "2-digit", minute: "2-digit" },
  second: { ...DATE, hour: "2-digit", minute: "2-digit", second: "2-digit" },
};

const ISO_TIME =
  /^(\d{4}-\d\d)(?:(-\d\d)(?:[ T](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(?:Z|[+-][\d:]+)?)?)?$/;

/** Reads a month, a date or a timestamp. An offset only restates the session's zone. */
export function parseTime(text: string): number | undefined {
  const [, month, day = "-01", clock = "00:00"] = ISO_TIME.exec(text) ?? [];
  const time = Date.parse(`${month}${day}T${clock}Z`);
  // A day that the month lacks would roll over into the next.
  return !Number.isNaN(time) && new Date(time).toISOString().startsWith(`${month}${day}`)
    ? time
    : undefined;
}

export function timeFormatter(unit: Unit): (time: number) => string {
  const format = new Intl.DateTimeFormat(LOCALE, {
    ...FIELDS[unit],
    timeZone: "UTC",
    hourCycle: "h23",
  });
  return (time) => format.format(time);
}

/** Whole units since the epoch, rounded down. */
function toCount(time: number, unit: Unit): number {
  const { ms, months } = UNITS[unit];
  if (months === 0) return Math.floor(time / ms);
  const date = new Date(time);
  return Math.floor((date.getUTCFullYear() * 12 + date.getUTCMonth()) / months);
}

function fromCount(count: number, unit: Unit): number {
  const { ms, months } = UNITS[unit];
  return months === 0 ? count * ms : new Date(0).setUTCFullYear(0, count * months);
}

const COARSEST_FIRST = Object.keys(UNITS) as Unit[];

/** The coarsest unit at whose starts all the times lie. */
export function unitOf(times: number[]): Unit {
  const fits = (unit: Unit): boolean =>
    times.every((time) => fromCount(toCount(time, unit), unit) === time);
  return COARSEST_FIRST.find(fits) ?? "second";
}

function range(first: number, last: number, step: number, unit: Unit): number[] {
  const length = Math.floor((last - first) / step) + 1;
  return Array.from({ length }, (_, index) => fromCount(first + index * step, unit));
}

/** Round times from `start` to `end`, about `most` at the most, and no finer than `finest`. */
export function timeTicks(
  start: number,
  end: number,
  finest: Unit,
  most: number,
): { ticks: number[]; unit: Unit } {
  for (const unit of COARSEST_FIRST.slice(0, COARSEST_FIRST.indexOf(finest) + 1).reverse()) {
    const step = UNITS[unit].multiples.find(
      (multiple) => (end - start) / (multiple * UNITS[unit].ms) < most,
    );
    if (step === undefined) continue;
    const first = Math.ceil((toCount(start - 1, unit) + 1) / step) * step;
    const ticks = range(first, toCount(end, unit), step, unit);
    if (ticks.length > 1) return { ticks, unit };
    break;
  }
  return { ticks: [...new Set([start, end])], unit: finest };
}

function greatestDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestDivisor(b, a % b);
}

/** The periods that sorted times skip, going by their rhythm; none if that would be more than `most`. */
export function skippedPeriods(times: number[], unit: Unit, most: number): number[] {
  const counts = times.map((time) => toCount(time, unit));
  const [first = 0, last = 0] = [counts[0], counts.at(-1)];
  const step = counts.reduce((divisor, count) => greatestDivisor(divisor, count - first), 0);
  const present = new Set(counts);
  if (step === 0 || (last - first) / step + 1 - present.size > most) return [];
  return range(first, last, step, unit).filter((time) => !present.has(toCount(time, unit)));
}
