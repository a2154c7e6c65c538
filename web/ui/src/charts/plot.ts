/** Turns a result's rows into points to draw. Whatever is left out or merged gets a note. */
import { countOf } from "../common/format";
import type { Cell, ChartSpec, Result } from "../server/types";
import { humanize } from "./labels";
import { addUp, toNumber } from "./numbers";
import { nameOf, place, type Scale } from "./scale";
import { thin } from "./thin";
import { skippedPeriods, timeFormatter } from "./time";

/** As many as there are colours. */
export const MOST_SERIES = 8;
const MOST_BARS = 60;
const MOST_SKIPPED_PER_BAR = 3;
const SECOND_AXIS_RATIO = 15;

export interface Reading {
  /** Null is a gap. */
  value: number | null;
  /** The exact cell. */
  text: string;
  row?: Cell[];
}

export interface Point {
  position: number;
  label: string;
  /** By series; undefined where the result has no such row. */
  readings: (Reading | undefined)[];
}

export interface Series {
  name: string;
  axis: "first" | "second";
}

export interface Plot {
  scale: Scale;
  series: Series[];
  points: Point[];
  stacked: boolean;
  notes: string[];
}

export function colorOf(index: number): string {
  return `var(--chart-${index + 1})`;
}

export function columnIndex({ columns }: Result, name: string | undefined): number {
  return columns.findIndex((column) => column.name === name);
}

function sumOf(readings: (Reading | undefined)[]): Reading | undefined {
  const cells = readings.flatMap((reading) => (reading?.value == null ? [] : reading.text));
  if (cells.length === 0) return undefined;
  const text = addUp(cells);
  return { value: Number(text), text };
}

function sizeOf(points: Point[], series: number): number {
  return points.reduce((sum, { readings }) => sum + Math.abs(readings[series]?.value ?? 0), 0);
}

function pivot(result: Result, spec: ChartSpec): Plot {
  const x = columnIndex(result, spec.x);
  const ys = spec.y.map((name) => columnIndex(result, name));
  const split = columnIndex(result, spec.series);
  const column = result.columns[x];
  if (!column) throw new Error(`The result has no column ${spec.x}`);

  const { scale, positionOf, labelOf } = place(
    result.rows.map((row) => row[x] ?? null),
    column,
    spec,
  );
  const groups = [...new Set(result.rows.map((row) => row[split] ?? null))];
  const groupIndex = new Map(groups.map((group, index) => [group, index]));
  const names = groups.flatMap((group) =>
    spec.y.map((y) =>
      split < 0 ? humanize(y) : ys.length > 1 ? `${nameOf(group)} · ${humanize(y)}` : nameOf(group),
    ),
  );

  const points: Point[] = [];
  const latest = new Map<number, Point>();
  let unplaced = 0;
  for (const row of result.rows) {
    const position = positionOf(row[x] ?? null);
    if (position === null) {
      unplaced++;
      continue;
    }
    const first = (groupIndex.get(row[split] ?? null) ?? 0) * ys.length;
    let point = latest.get(position);
    // Adding up rows that share a place would be wrong for averages, so each gets its own point.
    if (!point || point.readings[first]) {
      point = { position, label: labelOf(row[x] ?? null), readings: [] };
      points.push(point);
      latest.set(position, point);
    }
    for (const [offset, y] of ys.entries()) {
      const cell = row[y] ?? null;
      point.readings[first + offset] = { value: toNumber(cell), text: nameOf(cell), row };
    }
  }

  const notes = [];
  if (unplaced > 0) notes.push(`Not drawn: ${countOf(unplaced, "row")} with no ${column.name}.`);
  if (points.length > latest.size && spec.chartType !== "scatter") {
    notes.push(`Rows with the same ${column.name} are drawn separately, not added up.`);
  }
  if (scale.kind !== "category") points.sort((a, b) => a.position - b.position);
  const stacked =
    spec.stacked === true && names.length > 1 && ["bar", "area"].includes(spec.chartType);
  return { scale, series: names.map((name) => ({ name, axis: "first" })), points, stacked, notes };
}

/** Keeps the largest series. A stack also keeps its height, by adding up the others. */
function limitSeries(plot: Plot): Plot {
  const { series, points, stacked, notes } = plot;
  if (series.length <= MOST_SERIES) return plot;
  const ranked = series
    .map((one, index) => ({ one, index, size: sizeOf(points, index) }))
    .sort((a, b) => b.size - a.size);
  const kept = ranked.slice(0, stacked ? MOST_SERIES - 1 : MOST_SERIES);
  const rest = ranked.slice(kept.length);
  const other: Series[] = stacked ? [{ name: `${rest.length} others`, axis: "first" }] : [];
  const note = `Showing the ${kept.length} largest of ${series.length} series${stacked ? ", and the total of the others" : ""}.`;
  return {
    ...plot,
    series: [...kept.map(({ one }) => one), ...other],
    points: points.map(({ readings, ...point }) => ({
      ...point,
      readings: [
        ...kept.map(({ index }) => readings[index]),
        ...other.map(() => sumOf(rest.map(({ index }) => readings[index]))),
      ],
    })),
    notes: [...notes, note],
  };
}

/** Bars stand side by side, so a period without a row needs an empty place for time to run evenly. */
function spaceBars(plot: Plot): Plot {
  const { scale, points, notes } = plot;
  if (scale.kind === "time") {
    const format = timeFormatter(scale.unit);
    const times = points.map(({ position }) => position);
    const skipped = skippedPeriods(times, scale.unit, points.length * MOST_SKIPPED_PER_BAR);
    const empty = skipped.map((position) => ({ position, label: format(position), readings: [] }));
    return { ...plot, points: [...points, ...empty].sort((a, b) => a.position - b.position) };
  }
  if (scale.kind === "number" || points.length <= MOST_BARS) return plot;
  const note = `Showing the first ${MOST_BARS} of ${countOf(points.length, "bar")}.`;
  return { ...plot, points: points.slice(0, MOST_BARS), notes: [...notes, note] };
}

/** Beside revenue, a line of order counts would lie flat without an axis of its own. */
function splitAxes(plot: Plot): Plot {
  // Two axes agree on where zero lies only while both start there.
  if (valuesOn(plot, "first").some((value) => value < 0)) return plot;
  const sizes = plot.series.map((_, index) => sizeOf(plot.points, index));
  const [small, large] = [Math.min(...sizes), Math.max(...sizes)];
  if (sizes.length !== 2 || plot.stacked || small === 0 || large / small < SECOND_AXIS_RATIO)
    return plot;
  return {
    ...plot,
    series: plot.series.map(({ name }, index) => ({
      name,
      axis: index === 0 ? "first" : "second",
    })),
  };
}

export function plotOf(result: Result, spec: ChartSpec): Plot {
  const plot = limitSeries(pivot(result, spec));
  const spaced = spec.chartType === "bar" ? spaceBars(plot) : plot;
  const single = spec.series === undefined && spec.chartType !== "scatter";
  return thin(single ? splitAxes(spaced) : spaced, spec.chartType);
}

export function hasValues({ points }: Plot): boolean {
  return points.some(({ readings }) => readings.some((reading) => reading?.value != null));
}

/** The values that one axis must hold: those of its series, or the ends of their stacks. */
export function valuesOn({ series, points, stacked }: Plot, axis: Series["axis"]): number[] {
  return points.flatMap(({ readings }) => {
    const values = readings.flatMap((reading, index) =>
      series[index]?.axis === axis ? (reading?.value ?? []) : [],
    );
    const end = (sign: number): number =>
      values.reduce((sum, value) => (Math.sign(value) === sign ? sum + value : sum), 0);
    return stacked ? [end(-1), end(1)] : values;
  });
}
