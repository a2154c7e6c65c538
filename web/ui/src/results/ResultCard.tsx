import "./results.css";

import { CodeXml } from "lucide-react";
import { lazy, memo, Suspense, useState, type ReactNode } from "react";

import { Boundary } from "../common/Boundary";
import { countOf, formatDuration } from "../common/format";
import { Notice } from "../common/Notice";
import type { ChartSpec, Result, Spot } from "../server/types";
import { ResultTable } from "./ResultTable";
import { Sql } from "./Sql";
import { isMild } from "./warnings";

const Chart = lazy(() => import("../charts/Chart"));

interface Props {
  title?: string;
  result: Result;
  chart?: ChartSpec;
  sqlOpen?: boolean;
  spot?: Spot;
}

/** One query's evidence: its warnings, chart, rows and SQL. */
export const ResultCard = memo(function ResultCard({
  title,
  result,
  chart,
  sqlOpen = false,
  spot,
}: Props): ReactNode {
  const [showSql, setShowSql] = useState(sqlOpen);
  const rowCount = countOf(result.rows.length, "row");

  return (
    <div className={chart ? "result charted" : "result"}>
      {title && <h3>{title}</h3>}
      {result.warnings.map((warning, index) => (
        <Notice key={index} tone={isMild(warning) ? "info" : "warning"} problem={warning} />
      ))}
      {chart && (
        <Boundary subject="The chart">
          <Suspense fallback={<div className="chart-placeholder" />}>
            <Chart spec={chart} result={result} />
          </Suspense>
        </Boundary>
      )}
      <ResultTable result={result} label={title ?? "Result"} spot={spot} />
      <div className="result-footer">
        <span>
          {result.truncated ? `First ${rowCount} only` : rowCount} · {formatDuration(result.ms)}
        </span>
        <button
          type="button"
          className="button quiet small"
          aria-expanded={showSql}
          onClick={() => setShowSql(!showSql)}
        >
          <CodeXml />
          {showSql ? "Hide SQL" : "Show SQL"}
        </button>
      </div>
      {showSql && <Sql sql={result.sql} />}
    </div>
  );
});
