import type { ReactNode } from "react";
import {
  Area,
  Bar,
  CartesianGrid,
  ComposedChart,
  Line,
  Tooltip,
  XAxis,
  YAxis,
  type DotItemDotProps,
} from "recharts";

import {
  bandAxis,
  barAxis,
  dataOf,
  GRID_COLOR,
  labelsThatFit,
  positionAxis,
  numberAxis,
  type Datum,
} from "./axes";
import { Legend, Tip } from "./Key";
import { textWidth } from "./labels";
import { colorOf, valuesOn, type Plot, type Series } from "./plot";

const MOST_DOTS = 40;
const BAR_PX = 12;
const BAR_GAP_PX = 12;
const AXIS_PX = 36;
const LABEL_SHARE = 0.42;

type Kind = "bar" | "line" | "area";

function markOf(kind: Kind, plot: Plot, index: number, horizontal: boolean): ReactNode {
  const { points, series, stacked } = plot;
  const color = colorOf(index);
  const valueAt = (at: number): number | null => points[at]?.readings[index]?.value ?? null;
  const shared = {
    name: series[index]?.name,
    // In a stack, a row that is absent adds nothing.
    dataKey: (datum: Datum) => (stacked && !datum.readings[index] ? 0 : valueAt(datum.index)),
    [horizontal ? "xAxisId" : "yAxisId"]: series[index]?.axis,
    isAnimationActive: false,
  };
  const stackId = stacked ? "stack" : undefined;
  if (kind === "bar")
    return (
      <Bar
        key={index}
        {...shared}
        stackId={stackId}
        fill={color}
        maxBarSize={72}
        radius={stacked ? 0 : 2}
      />
    );

  const stroke = {
    stroke: color,
    strokeWidth: 2,
    // A line runs past other series' points, but breaks at a NULL of its own.
    connectNulls: points.every(({ readings }) => readings[index]?.value !== null),
    // A value between two gaps has no line to show it.
    dot({ cx, cy, index: at }: DotItemDotProps): ReactNode {
      const alone = valueAt(at - 1) === null && valueAt(at + 1) === null;
      const wanted = alone || (kind === "line" && points.length <= MOST_DOTS);
      return (
        wanted &&
        valueAt(at) !== null && <circle className="dot" cx={cx} cy={cy} r={2.5} fill={color} />
      );
    },
  };
  if (kind === "line") return <Line key={index} {...shared} {...stroke} />;
  return (
    <Area
      key={index}
      {...shared}
      {...stroke}
      stackId={stackId}
      fill={color}
      fillOpacity={stacked ? 0.55 : 0.15}
    />
  );
}

function tipOf({ series }: Plot, datum: Datum | undefined): ReactNode {
  const lines = series.flatMap(({ name }, index) => {
    const reading = datum?.readings[index];
    return reading ? { name, text: reading.text, series: index } : [];
  });
  return datum && <Tip heading={datum.label} lines={lines} />;
}

interface Props {
  kind: Kind;
  plot: Plot;
  title: string;
  width: number;
}

/** Bars, lines or areas. Bars lie down when their names would not fit beneath them. */
export function SeriesChart({ kind, plot, title, width }: Props): ReactNode {
  const { scale, series, points, stacked } = plot;
  const horizontal =
    kind === "bar" && scale.kind === "category" && points.length > labelsThatFit(plot, width);
  const labelWidth = Math.min(textWidth(points.map(({ label }) => label)), width * LABEL_SHARE);
  const rowHeight =
    (stacked ? 1 : series.length) * BAR_PX + BAR_GAP_PX + (points.length < 12 ? BAR_PX / 2 : 0);
  const sides = [...new Set(series.map(({ axis }) => axis))];

  const valueAxis = (side: Series["axis"]) => numberAxis([0, ...valuesOn(plot, side)]);

  return (
    <>
      <Legend series={series} secondAxis={horizontal ? "top" : "right"} />
      <ComposedChart
        responsive
        aria-label={title}
        className="plot"
        style={
          horizontal ? { height: points.length * rowHeight + sides.length * AXIS_PX } : undefined
        }
        margin={{ top: 8, right: 16 }}
        layout={horizontal ? "vertical" : "horizontal"}
        data={dataOf(plot)}
        stackOffset="sign"
        barGap={1}
        barCategoryGap="16%"
      >
        {horizontal ? (
          <>
            <CartesianGrid stroke={GRID_COLOR} horizontal={false} xAxisId="first" />
            <YAxis {...bandAxis(plot, labelWidth)} width="auto" interval={0} />
            {sides.map((side) => (
              <XAxis
                key={side}
                {...valueAxis(side)}
                xAxisId={side}
                orientation={side === "first" ? "bottom" : "top"}
              />
            ))}
          </>
        ) : (
          <>
            <CartesianGrid stroke={GRID_COLOR} vertical={false} yAxisId="first" />
            <XAxis {...(kind === "bar" ? barAxis(plot, width) : positionAxis(plot, width))} />
            {sides.map((side) => (
              <YAxis
                key={side}
                {...valueAxis(side)}
                yAxisId={side}
                orientation={side === "first" ? "left" : "right"}
                width="auto"
              />
            ))}
          </>
        )}
        <Tooltip
          isAnimationActive={false}
          filterNull={false}
          cursor={{ stroke: "var(--line-strong)" }}
          content={({ payload }) => tipOf(plot, payload[0]?.payload as Datum | undefined)}
        />
        {series.map((_, index) => markOf(kind, plot, index, horizontal))}
      </ComposedChart>
    </>
  );
}
