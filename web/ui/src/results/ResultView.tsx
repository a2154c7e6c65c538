import "./results.css";

import { CodeXml, SlidersHorizontal } from "lucide-react";
import { lazy, memo, Suspense, useMemo, useState, type ReactNode } from "react";

import { toNumber } from "../charts/numbers";
import { Boundary } from "../common/Boundary";
import { countOf, formatDuration } from "../common/format";
import { Notice } from "../common/Notice";
import type { ChartSpec, Result, Spot } from "../server/types";
import { DownloadAll, type Origin } from "./Download";
import { ResultMenu, type Shown } from "./ResultMenu";
import { ResultTable } from "./ResultTable";
import { orderOf, type Sort } from "./sort";
import { SqlPanel } from "./SqlPanel";
import { isMild } from "./warnings";

const Chart = lazy(() => import("../charts/Chart"));
const ChartControls = lazy(() => import("../charts/ChartControls"));

interface Props {
  title?: string;
  result: Result;
  origin?: Origin;
  /** The chart to start with. The user can change it. */
  chart?: ChartSpec;
  onChartChange?: (chart: ChartSpec | undefined) => void;
  /** `chart` shows the rows only where there is no chart; `tall` gives them more room. */
  layout?: "chart" | "tall";
  sqlOpen?: boolean;
  /** Keeps editors from changing the SQL in place. */
  sqlFixed?: boolean;
  spot?: Spot;
  /** More menu items, for this screen alone. Those for every screen belong in ResultMenu. */
  actions?: (shown: Shown) => ReactNode;
}

function fits({ chartType, x, y, series }: ChartSpec, { columns, rows }: Result): boolean {
  const named = [x, series, ...y].every(
    (used) => !used || columns.some(({ name }) => name === used),
  );
  return named && (chartType === "metric" ? rows.length === 1 : rows.length > 0);
}

function hasNumbers({ y }: ChartSpec, { columns, rows }: Result): boolean {
  return columns.some(
    ({ name }, index) =>
      y.includes(name) && rows.some((row) => toNumber(row[index] ?? null) !== null),
  );
}

/** A state of the user's that lapses when what it was made for is replaced. */
function useStateFor<T>(subject: unknown): [T | undefined, (value?: T) => void] {
  const [held, setHeld] = useState<{ subject: unknown; value?: T }>();
  return [
    held && held.subject === subject ? held.value : undefined,
    (value) => setHeld({ subject, value }),
  ];
}

/** One query's evidence, on any screen: its warnings, chart, rows and SQL. */
export const ResultView = memo(function ResultView(props: Props): ReactNode {
  const { title, layout, sqlOpen = false, sqlFixed, spot, onChartChange, actions } = props;
  const [view, setView] = useState<HTMLElement | null>(null);
  const [showSql, setShowSql] = useState(sqlOpen);
  const [showControls, setShowControls] = useState(false);
  const [edited, setEdited] = useStateFor<Result>(props.result);
  const [choice, setChoice] = useStateFor<{ chart?: ChartSpec }>(JSON.stringify(props.chart));
  const result = edited ?? props.result;
  const origin = edited ? undefined : props.origin;
  const [sort, setSort] = useStateFor<Sort>(result.sql);
  const order = useMemo(() => orderOf(result, sort), [result, sort]);
  const wanted = (choice ?? props).chart;
  const chart = wanted && fits(wanted, result) ? wanted : undefined;
  const label = title ?? "Result";
  const shown = { title: label, result, chart };
  const rowCount = countOf(result.rows.length, "row");

  function changeChart(next: ChartSpec | undefined): void {
    setChoice({ chart: next });
    onChartChange?.(next);
  }

  return (
    <div
      ref={setView}
      className={`result ${chart ? "charted" : ""} ${layout === "tall" ? "tall" : ""}`}
    >
      {title && <h3>{title}</h3>}
      {edited && (
        <Notice tone="info" title="This is the result of your edit, which is not saved">
          <button type="button" className="button small" onClick={() => setEdited()}>
            Restore the original
          </button>
        </Notice>
      )}
      {result.warnings.map((warning, index) => (
        <Notice key={index} tone={isMild(warning) ? "info" : "warning"} problem={warning} />
      ))}
      {chart && (
        <Boundary subject="The chart" attempt={chart}>
          <Suspense fallback={<div className="chart-placeholder" />}>
            <Chart spec={chart} result={result} />
          </Suspense>
        </Boundary>
      )}
      {!(chart && layout === "chart" && hasNumbers(chart, result)) && (
        <ResultTable
          result={result}
          label={label}
          charted={chart !== undefined}
          order={order}
          sort={sort}
          onSort={setSort}
          spot={edited ? undefined : spot}
        />
      )}
      <div className="result-footer">
        <span>
          {result.truncated ? `First ${rowCount} only` : rowCount}
          {result.truncated && sort && ", sorted among themselves"} · {formatDuration(result.ms)}
        </span>
        <DownloadAll shown={shown} origin={origin} />
        {result.rows.length > 0 && (
          <button
            type="button"
            className="button quiet small"
            aria-expanded={showControls}
            onClick={() => setShowControls(!showControls)}
          >
            <SlidersHorizontal />
            Chart
          </button>
        )}
        <button
          type="button"
          className="button quiet small"
          aria-expanded={showSql}
          onClick={() => setShowSql(!showSql)}
        >
          <CodeXml />
          {showSql ? "Hide SQL" : "Show SQL"}
        </button>
        <ResultMenu shown={shown} origin={origin} order={order} view={view}>
          {actions?.(shown)}
        </ResultMenu>
      </div>
      {showControls && (
        <Boundary subject="The chart's options">
          <Suspense>
            <ChartControls {...shown} title={wanted?.title ?? label} onChange={changeChart} />
          </Suspense>
        </Boundary>
      )}
      {showSql && <SqlPanel sql={result.sql} onResult={sqlFixed ? undefined : setEdited} />}
    </div>
  );
});
