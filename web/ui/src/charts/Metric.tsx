import type { ReactNode } from "react";

import type { ChartSpec, Result } from "../server/types";
import { humanize } from "./labels";
import { formatHeadline } from "./numbers";
import { columnIndex } from "./plot";
import { nameOf } from "./scale";

/** Headline figures from a result of one row: one for each of the chart's columns. */
export function Metric({ spec, result }: { spec: ChartSpec; result: Result }): ReactNode {
  const cellOf = (column: string) => result.rows[0]?.[columnIndex(result, column)] ?? null;
  const subject =
    spec.x !== undefined && !spec.y.includes(spec.x) && ` · ${nameOf(cellOf(spec.x))}`;

  return (
    <dl className="metric">
      {spec.y.map((column, index) => (
        <div key={index}>
          <dt>
            {humanize(column)}
            {subject}
          </dt>
          <dd title={cellOf(column) ?? undefined}>{formatHeadline(cellOf(column))}</dd>
        </div>
      ))}
    </dl>
  );
}
