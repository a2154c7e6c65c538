import type { ReactNode } from "react";
import { CartesianGrid, Scatter, ScatterChart, Tooltip, XAxis, YAxis, ZAxis } from "recharts";

import type { ChartSpec, Result } from "../server/types";
import { GRID_COLOR, numberAxis, positionAxis } from "./axes";
import { Legend, Tip } from "./Key";
import { humanize } from "./labels";
import { colorOf, valuesOn, type Plot, type Reading } from "./plot";
import { nameOf } from "./scale";

const DOT_AREA = 40;
const MOST_TIP_COLUMNS = 8;
const AXIS_TITLE = { fill: "var(--muted)", fontWeight: 500 };

interface Props {
  plot: Plot;
  spec: ChartSpec;
  result: Result;
  width: number;
}

export function ScatterPlot({ plot, spec, result, width }: Props): ReactNode {
  // A dot is one row, whose other columns say what it is.
  function tipOf(reading: Reading | undefined): ReactNode {
    const lines = result.columns.slice(0, MOST_TIP_COLUMNS).map(({ name }, index) => ({
      name: humanize(name),
      text: nameOf(reading?.row?.[index] ?? null),
    }));
    return reading && <Tip lines={lines} />;
  }

  return (
    <>
      <Legend series={plot.series} />
      <ScatterChart
        responsive
        aria-label={spec.title}
        className="plot"
        margin={{ top: 8, right: 16 }}
      >
        <CartesianGrid stroke={GRID_COLOR} />
        <XAxis
          {...positionAxis(plot, width)}
          allowDuplicatedCategory={false}
          height={44}
          label={{ ...AXIS_TITLE, value: humanize(spec.x ?? ""), position: "insideBottom" }}
        />
        <YAxis
          {...numberAxis(valuesOn(plot, "first"))}
          dataKey="value"
          width={64}
          label={{
            ...AXIS_TITLE,
            value: spec.y.map(humanize).join(", "),
            angle: -90,
            position: "insideLeft",
            textAnchor: "middle",
          }}
        />
        <ZAxis range={[DOT_AREA, DOT_AREA]} />
        <Tooltip
          isAnimationActive={false}
          cursor={false}
          content={({ payload }) => tipOf(payload[0]?.payload as Reading | undefined)}
        />
        {plot.series.map(({ name }, series) => (
          <Scatter
            key={series}
            name={name}
            data={plot.points.flatMap(({ position, readings }, index) =>
              readings[series]?.value == null ? [] : { ...readings[series], position, index },
            )}
            fill={colorOf(series)}
            fillOpacity={0.7}
            isAnimationActive={false}
          />
        ))}
      </ScatterChart>
    </>
  );
}
