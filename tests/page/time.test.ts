import { afterEach, describe, expect, test, vi } from "vitest";
import {
  parseTime,
  skippedPeriods,
  timeFormatter,
  timeTicks,
  unitOf,
} from "../../web/ui/src/charts/time.ts";

const times = (...texts: string[]) => texts.map((text) => parseTime(text)!);

afterEach(() => vi.unstubAllEnvs());

describe.each(["America/Los_Angeles", "Asia/Tokyo"])("in %s", (zone) => {
  test.each([
    ["2025-03-01", "Mar 2025"],
    ["2025-03-02", "Mar 2, 2025"],
    ["2025-03-09 02:30:00", "Mar 9, 2025, 02:30"],
    ["2025-03-09 00:30:00+09", "Mar 9, 2025, 00:30"],
    ["2025-03-09T23:59:59.123456Z", "Mar 9, 2025, 23:59:59"],
    ["1969-12-31", "Dec 31, 1969"],
  ])("%s reads %s", (text, label) => {
    vi.stubEnv("TZ", zone);
    expect(timeFormatter(unitOf(times(text)))(parseTime(text)!)).toBe(label);
  });
});

test.each(["", "2025", "2025-13", "2025-02-30", "2025-W01", "2025-01-01 BC", "12:30", "1-2"])(
  "%j is no time",
  (text) => {
    expect(parseTime(text)).toBeUndefined();
  },
);

test.each([
  ["2023-02-11 08:15", "2026-01-20 17:00", 4, ["2024", "2025", "2026"]],
  ["2025-11", "2026-02", 9, ["Nov 2025", "Dec 2025", "Jan 2026", "Feb 2026"]],
  ["2025-02", "2026-02", 5, ["Apr 2025", "Jul 2025", "Oct 2025", "Jan 2026"]],
  ["2025-12-31", "2026-01-01", 9, ["Dec 31, 2025", "Jan 1, 2026"]],
  ["2025-03-09 01:10", "2025-03-09 03:20", 3, ["Mar 9, 2025, 02:00", "Mar 9, 2025, 03:00"]],
  ["2025-03-09", "2025-03-09", 5, ["Mar 9, 2025"]],
])("ticks from %s to %s are round and keep the year", (from, to, most, expected) => {
  const [start, end] = times(from, to);
  const { ticks, unit } = timeTicks(start, end, unitOf([start, end]), most);
  expect(ticks.map(timeFormatter(unit))).toEqual(expected);
});

test("skipped periods follow the rhythm of weeks and quarters", () => {
  expect(skippedPeriods(times("2026-01-05", "2026-01-12", "2026-01-26"), "day", 9)).toEqual(
    times("2026-01-19"),
  );
  expect(skippedPeriods(times("2025-07", "2025-10", "2026-04"), "month", 9)).toEqual(
    times("2026-01"),
  );
  expect(skippedPeriods(times("2020-01-01", "2020-01-02", "2026-01-01"), "day", 9)).toEqual([]);
});
