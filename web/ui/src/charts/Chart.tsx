import "./charts.css";

import { useMemo, useRef, type ReactNode } from "react";

import type { ChartSpec, Result } from "../server/types";
import { Donut } from "./Donut";
import { Metric } from "./Metric";
import { hasValues, plotOf } from "./plot";
import { ScatterPlot } from "./ScatterPlot";
import { SeriesChart } from "./SeriesChart";
import { slicesOf } from "./slices";
import { useWidthOnceNear } from "./useWidthOnceNear";

interface Props {
  spec: ChartSpec;
  result: Result;
}

function Notes({ notes }: { notes: string[] }): ReactNode {
  return notes.length > 0 && <p className="chart-note">{notes.join(" ")}</p>;
}

function Drawing({ spec, result, width }: Props & { width: number }): ReactNode {
  const plot = useMemo(() => plotOf(result, spec), [result, spec]);
  const { chartType, title } = spec;

  if (!hasValues(plot))
    return <Notes notes={[`There is nothing to draw: ${spec.y.join(", ")} holds no numbers.`]} />;

  if (chartType === "pie") {
    // Shares of the first rows would pass for shares of all.
    const pie = result.truncated ? undefined : slicesOf(plot);
    return pie ? (
      <>
        <Donut slices={pie.slices} title={title} />
        <Notes notes={pie.notes} />
      </>
    ) : (
      <>
        <Drawing spec={{ ...spec, chartType: "bar" }} result={result} width={width} />
        <Notes
          notes={["Drawn as bars, because these values are not all the parts of one whole."]}
        />
      </>
    );
  }
  return (
    <>
      {chartType === "bar" || chartType === "line" || chartType === "area" ? (
        <SeriesChart kind={chartType} plot={plot} title={title} width={width} />
      ) : (
        <ScatterPlot plot={plot} spec={spec} result={result} width={width} />
      )}
      <Notes notes={plot.notes} />
    </>
  );
}

/** The default export, so that Recharts loads only when an answer has a chart. */
export default function Chart({ spec, result }: Props): ReactNode {
  const ref = useRef<HTMLElement>(null);
  const width = useWidthOnceNear(ref);

  return (
    <figure ref={ref} className="chart" aria-label={`${spec.title}, ${spec.chartType} chart`}>
      {spec.chartType === "metric" ? (
        <Metric spec={spec} result={result} />
      ) : width > 0 ? (
        <Drawing spec={spec} result={result} width={width} />
      ) : (
        <div className="plot" />
      )}
    </figure>
  );
}
