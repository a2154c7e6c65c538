import type { ReactNode } from "react";

import { countOf } from "../common/format";
import type { ChartSpec, Result } from "../server/types";
import { humanize } from "./labels";
import { formatHeadline } from "./numbers";
import { columnIndex } from "./plot";
import { nameOf } from "./scale";

const MOST_ROWS = 6;

/** Headline figures: one for each of the chart's columns, in each of the first rows. */
export function Metric({ spec, result }: { spec: ChartSpec; result: Result }): ReactNode {
  const { rows } = result;
  const x = spec.x === undefined || spec.y.includes(spec.x) ? -1 : columnIndex(result, spec.x);
  const figures = rows.slice(0, MOST_ROWS).flatMap((row) =>
    spec.y.map((y) => ({
      name: x < 0 ? humanize(y) : `${humanize(y)} · ${nameOf(row[x] ?? null)}`,
      cell: row[columnIndex(result, y)] ?? null,
    })),
  );

  return (
    <>
      <dl className="metric">
        {figures.map(({ name, cell }, index) => (
          <div key={index}>
            <dt>{name}</dt>
            <dd>{formatHeadline(cell)}</dd>
          </div>
        ))}
      </dl>
      {rows.length > MOST_ROWS && (
        <p className="chart-note">
          Showing the first {MOST_ROWS} of {countOf(rows.length, "row")}.
        </p>
      )}
    </>
  );
}
