import type { Problem } from "../server/types";

const HEADLINES: Record<string, string> = {
  fan_out: "A join repeats rows, so totals and averages may be wrong",
  unknown_join: "Tables are joined in a way that the catalog does not know",
  unknown_value: "A filter uses a value that the column is not known to hold",
  empty_result: "No rows matched the query's filters",
  truncated: "Only the first rows were fetched",
  engine: "The database could not compute or convert some values",
  stale_index: "Some of the text has changed since it was indexed for search",
  not_checked: "The query's joins and filters could not be checked",
};

/** A warning in words for someone who knows no SQL. */
export function headlineOf({ code }: Problem): string {
  return HEADLINES[code] ?? "The query has a warning";
}

/** It reports no fault, only that none could be looked for. */
export function isMild({ code }: Problem): boolean {
  return code === "not_checked";
}
