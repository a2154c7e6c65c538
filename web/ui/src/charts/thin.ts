/** Thins a plot with more points than a chart has pixels, without losing a peak or a gap. */
import { countOf, LOCALE } from "../common/format";
import type { ChartSpec } from "../server/types";
import type { Plot, Point } from "./plot";

const MOST_POINTS = 500;
const MOST_DOTS = 1500;
const DOT_GRID = { across: 120, down: 40 };

type Measure = (point: Point) => number | null | undefined;

/** Each series, and a stack's height. */
function measuresOf({ series, stacked }: Plot): Measure[] {
  const each = series.map(
    (_, index): Measure =>
      (point) =>
        point.readings[index]?.value,
  );
  const height: Measure = (point) => each.reduce((sum, measure) => sum + (measure(point) ?? 0), 0);
  return stacked ? [...each, height] : each;
}

function stretchesOf(points: Point[], most: number): Point[][] {
  const size = Math.ceil(points.length / most);
  return Array.from({ length: Math.ceil(points.length / size) }, (_, index) =>
    points.slice(index * size, (index + 1) * size),
  );
}

function highest(points: Point[], measure: Measure, sign: 1 | -1): Point | undefined {
  const score = (point?: Point): number => sign * ((point && measure(point)) ?? -sign * Infinity);
  return points.reduce<Point | undefined>(
    (best, point) => (score(point) > score(best) ? point : best),
    undefined,
  );
}

function peaksOf(plot: Plot): Point[] {
  const { points } = plot;
  const measures = measuresOf(plot);
  const kept = new Set([points[0], points.at(-1)]);
  for (const stretch of stretchesOf(points, MOST_POINTS / 2)) {
    for (const measure of measures) {
      kept.add(highest(stretch, measure, 1)).add(highest(stretch, measure, -1));
      kept.add(stretch.find((point) => measure(point) === null));
    }
  }
  return points.filter((point) => kept.has(point));
}

/** Bars are evenly spaced, so each stretch keeps exactly one. */
function tallestOf(plot: Plot): Point[] {
  const measures = measuresOf(plot);
  const size: Measure = (point) => Math.max(...measures.map((one) => Math.abs(one(point) ?? 0)));
  return stretchesOf(plot.points, MOST_POINTS).flatMap(
    (stretch) => highest(stretch, size, 1) ?? [],
  );
}

function gridOver(values: number[], cells: number): (value: number) => number {
  const low = values.reduce((a, b) => Math.min(a, b), Infinity);
  const span = values.reduce((a, b) => Math.max(a, b), -Infinity) - low || 1;
  return (value) => Math.floor(((value - low) / span) * cells);
}

/** One dot of each series for each dot-sized place, so an outlier always stays. */
function distinctOf({ points }: Plot): Point[] {
  const across = gridOver(
    points.map(({ position }) => position),
    DOT_GRID.across,
  );
  const down = gridOver(
    points.flatMap(({ readings }) => readings.flatMap((one) => one?.value ?? [])),
    DOT_GRID.down,
  );
  const taken = new Set<string>();
  return points.filter(({ position, readings }) => {
    const before = taken.size;
    readings.forEach((one, series) => {
      if (one?.value != null) taken.add(`${series} ${across(position)} ${down(one.value)}`);
    });
    return taken.size > before;
  });
}

const LINES = { most: MOST_POINTS, keep: peaksOf, rule: "the highest and lowest of each stretch" };
const METHODS = {
  line: LINES,
  area: LINES,
  bar: { most: MOST_POINTS, keep: tallestOf, rule: "the tallest of each stretch" },
  scatter: { most: MOST_DOTS, keep: distinctOf, rule: "one of each group that would overlap" },
};

export function thin(plot: Plot, chartType: ChartSpec["chartType"]): Plot {
  if (chartType === "pie" || chartType === "metric") return plot;
  const { most, keep, rule } = METHODS[chartType];
  const points = plot.points.length > most ? keep(plot) : plot.points;
  if (points.length === plot.points.length) return plot;
  const note = `Showing ${points.length.toLocaleString(LOCALE)} of ${countOf(plot.points.length, "point")}: ${rule}.`;
  return { ...plot, points, notes: [...plot.notes, note] };
}
