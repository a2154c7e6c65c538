/** Properties for Recharts' axes. */
import type { XAxisProps } from "recharts";

import { shorten, textWidth } from "./labels";
import { numberTicks, tickFormatter } from "./numbers";
import type { Plot, Point } from "./plot";
import { timeFormatter, timeTicks } from "./time";

const LABEL_GAP_PX = 16;
const WIDEST_LABEL_PX = 140;
const VALUE_AXIS_PX = 56;
const MOST_STEPS = 7;

const AXIS = {
  tickLine: false,
  stroke: "var(--line-strong)",
  tick: { fill: "var(--muted)" },
} as const;
export const GRID_COLOR = "var(--line)";

/** A linear axis that holds the values. */
export function numberAxis(values: number[]) {
  const ticks = numberTicks(values, MOST_STEPS);
  const domain = [Math.min(...ticks), Math.max(...ticks)];
  return {
    ...AXIS,
    type: "number",
    axisLine: false,
    ticks,
    domain,
    tickFormatter: tickFormatter(ticks),
  } as const;
}

/** A point with its place among the others, which tells apart points of the same name. */
export interface Datum extends Point {
  index: number;
}

export function dataOf({ points }: Plot): Datum[] {
  return points.map((point, index) => ({ ...point, index }));
}

/** How many of the plot's labels fit side by side. */
export function labelsThatFit({ points }: Plot, width: number): number {
  return Math.floor(
    (width - VALUE_AXIS_PX) / (textWidth(points.map(({ label }) => label)) + LABEL_GAP_PX),
  );
}

/** One evenly spaced place for each point. */
export function bandAxis({ points }: Plot, labelWidth = WIDEST_LABEL_PX) {
  return {
    ...AXIS,
    type: "category",
    dataKey: "index",
    tickFormatter: (index: number) => shorten(points[index]?.label ?? "", labelWidth),
    minTickGap: LABEL_GAP_PX,
  } as const;
}

/** Labels every so many bars. Recharts would find the interval by measuring each label. */
export function barAxis(plot: Plot, width: number): XAxisProps {
  const stride = Math.ceil(plot.points.length / Math.max(labelsThatFit(plot, width), 1));
  const ticks = plot.points.flatMap((_, index) => (index % stride === 0 ? index : []));
  return { ...bandAxis(plot), ticks, interval: "preserveStartEnd", minTickGap: 0 };
}

/** Places points by their value, where that is a time or a number. */
export function positionAxis(plot: Plot, width: number): XAxisProps {
  const { scale, points } = plot;
  const padding = { left: 12, right: 12 };
  if (scale.kind === "category") return { ...bandAxis(plot), padding };
  if (scale.kind === "number") {
    return {
      ...numberAxis(points.map(({ position }) => position)),
      axisLine: true,
      dataKey: "position",
      padding,
    };
  }
  const [start = 0, end = 0] = [points[0]?.position, points.at(-1)?.position];
  const { ticks, unit } = timeTicks(
    start,
    end,
    scale.unit,
    Math.max(labelsThatFit(plot, width), 3),
  );
  return {
    ...AXIS,
    type: "number",
    dataKey: "position",
    domain: [start, end],
    ticks,
    tickFormatter: timeFormatter(unit),
    interval: "preserveStartEnd",
    padding,
  };
}
