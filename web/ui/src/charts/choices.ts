/** The charts that a result's columns allow. */
import type { ChartSpec, Column, Result } from "../server/types";

export type ChartType = ChartSpec["chartType"];

/** A chart names its columns, so of several with one name it can use only the first. */
export function namedColumns({ columns }: Result): Column[] {
  return columns.filter(({ name }, index) => columns.findIndex((c) => c.name === name) === index);
}

export function measuresOf(result: Result): string[] {
  return namedColumns(result).flatMap(({ name, kind }) => (kind === "number" ? name : []));
}

/** A chart of the type that keeps what it can of the previous one; undefined if none fits. */
export function chartFor(
  result: Result,
  chartType: ChartType,
  title: string,
  previous?: ChartSpec,
): ChartSpec | undefined {
  const columns = namedColumns(result);
  const measures = measuresOf(result);
  const base = { chartType, title, result: result.id };
  if (chartType === "metric") {
    const y = previous?.y ?? measures;
    return result.rows.length === 1 && y.length > 0 ? { ...base, y } : undefined;
  }

  const first = (...kinds: Column["kind"][]): string | undefined =>
    kinds.flatMap((kind) => columns.filter((column) => column.kind === kind))[0]?.name;
  const x =
    previous?.x ??
    (chartType === "scatter" && measures.length > 1
      ? measures[0]
      : chartType === "bar" || chartType === "pie"
        ? first("text", "date", "boolean", "number")
        : first("date", "text", "number"));
  const kept = previous?.y.filter((name) => name !== x) ?? [];
  // The last number is usually the measure, and earlier ones keys.
  const y = kept.length > 0 ? kept : measures.filter((name) => name !== x).slice(-1);
  if (x === undefined || y.length === 0) return undefined;
  if (chartType === "pie") return { ...base, x, y: y.slice(0, 1) };
  return { ...base, x, y, series: previous?.series, stacked: previous?.stacked };
}
