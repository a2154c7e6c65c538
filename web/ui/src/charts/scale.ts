/** Decides what kind of axis a column makes, and where each of its cells lies on it. */
import type { Cell, ChartSpec, Column } from "../server/types";
import { toNumber, YEAR } from "./numbers";
import { parseTime, timeFormatter, unitOf, type Unit } from "./time";

export type Scale = { kind: "time"; unit: Unit } | { kind: "number" } | { kind: "category" };

export interface Placement {
  scale: Scale;
  /** Null for a cell that has no place on the axis. */
  positionOf: (cell: Cell) => number | null;
  labelOf: (cell: Cell) => string;
}

const MONTH = /^\d{4}-\d\d$/;

export function nameOf(cell: Cell): string {
  return cell === "" ? "(empty)" : (cell ?? "NULL");
}

function isSorted(values: number[]): boolean {
  const steps = values.slice(1).map((value, index) => value - (values[index] ?? value));
  return steps.every((step) => step >= 0) || steps.every((step) => step <= 0);
}

/** One time has no rhythm to tell a month from its first day, so it keeps what was written. */
function unitOfLone(text: string, unit: Unit): Unit {
  if (YEAR.test(text)) return "year";
  if (MONTH.test(text)) return "month";
  return unit === "year" || unit === "month" ? "day" : unit;
}

function timePlacement(texts: string[], column: Column, spec: ChartSpec): Placement | undefined {
  // SQLite writes the fifth week as 2025-05.
  if (/week|quarter/i.test(column.name) && texts.some((text) => MONTH.test(text))) return undefined;
  // On a scatter chart 1950 is as likely to be a price as a year.
  const areYears = spec.chartType !== "scatter" && texts.every((text) => YEAR.test(text));
  const positionOf = (cell: Cell): number | null =>
    parseTime(areYears ? `${cell}-01` : (cell ?? "")) ?? null;
  const times = texts.filter((text) => !/^-?infinity$/.test(text)).map(positionOf);
  if (times.length === 0 || !times.every((time) => time !== null)) return undefined;

  const unit = texts.length === 1 ? unitOfLone(texts.join(), unitOf(times)) : unitOf(times);
  const format = timeFormatter(unit);
  const labelOf = (cell: Cell): string => {
    const time = positionOf(cell);
    return time === null ? nameOf(cell) : format(time);
  };
  return { scale: { kind: "time", unit }, positionOf, labelOf };
}

function numberPlacement(texts: string[], column: Column): Placement | undefined {
  if (column.kind !== "number" || texts.every((text) => toNumber(text) === null)) return undefined;
  return { scale: { kind: "number" }, positionOf: toNumber, labelOf: nameOf };
}

export function place(cells: Cell[], column: Column, spec: ChartSpec): Placement {
  const distinct = [...new Set(cells)];
  const texts = distinct.filter((cell) => cell !== null);
  const continuous = timePlacement(texts, column, spec) ?? numberPlacement(texts, column);

  if (continuous && spec.chartType !== "pie") {
    // Bars out of order are a ranking, such as the five best days, and keep the query's order.
    const ordered =
      spec.series !== undefined ||
      isSorted(texts.flatMap((text) => continuous.positionOf(text) ?? []));
    if (spec.chartType !== "bar" || (ordered && texts.length === distinct.length))
      return continuous;
  }
  const positions = new Map(distinct.map((cell, index) => [cell, index]));
  return {
    scale: { kind: "category" },
    positionOf: (cell) => positions.get(cell) ?? null,
    labelOf: continuous?.labelOf ?? nameOf,
  };
}
