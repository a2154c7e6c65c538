import { describe, expect, test } from "vitest";
import { hasValues, type Plot, plotOf, valuesOn } from "../../web/ui/src/charts/plot.ts";
import { slicesOf } from "../../web/ui/src/charts/slices.ts";
import type { Cell, ChartSpec } from "../../web/ui/src/server/types.ts";
import { resultOf } from "./results.ts";

function plot(columns: string[], rows: Cell[][], spec: Partial<ChartSpec> = {}): Plot {
  const defaults: ChartSpec = { chartType: "line", title: "", x: "x", y: ["y"], result: "r1" };
  return plotOf(resultOf(columns, rows), { ...defaults, ...spec });
}

const labels = ({ points }: Plot) => points.map(({ label }) => label);
const values = ({ points }: Plot, series = 0) =>
  points.map(({ readings }) => readings[series]?.value);
const names = ({ series }: Plot) => series.map(({ name }) => name);
const ones = (xs: Cell[]) => xs.map((x) => [x, "1"]);
const numbered = (count: number) =>
  Array.from({ length: count }, (_, i) => [`c${i + 1}`, `${i + 1}`]);
const BAR = { chartType: "bar" } as const;

describe("the horizontal axis", () => {
  test("sorts times, even those that SQLite gives as text", () => {
    const made = plot(["x", "y"], ones(["2026-02", "2025-12", "2026-01"]));
    expect(made.scale).toEqual({ kind: "time", unit: "month" });
    expect(labels(made)).toEqual(["Dec 2025", "Jan 2026", "Feb 2026"]);
  });

  test("reads years as times, except on a scatter chart", () => {
    const rows = ones(["2024", "2025"]);
    expect(plot(["x:number", "y"], rows).scale).toEqual({ kind: "time", unit: "year" });
    expect(plot(["x:number", "y"], rows, { chartType: "scatter" }).scale.kind).toBe("number");
  });

  test.each([
    ["2025", "2025"],
    ["2025-01", "Jan 2025"],
    ["2025-01-01", "Jan 1, 2025"],
  ])("labels a lone %s as %s", (cell, label) => {
    expect(labels(plot(["x", "y"], ones([cell])))).toEqual([label]);
  });

  test("does not take numbered weeks for months", () => {
    const weeks = ["2025-04", "2025-05"];
    expect(labels(plot(["week", "y"], ones(weeks), { x: "week" }))).toEqual(weeks);
  });

  test("keeps digits in a text column as names", () => {
    expect(labels(plot(["x", "y"], ones(["02134", "00501"])))).toEqual(["02134", "00501"]);
  });

  test("says how many rows have no place in time", () => {
    const made = plot(["x:date", "y"], ones(["2026-01-02", null, "infinity"]));
    expect(labels(made)).toEqual(["Jan 2, 2026"]);
    expect(made.notes).toEqual(["Not drawn: 2 rows with no x."]);
  });

  test("tells NULL, empty and the word NULL apart", () => {
    const made = plot(["x", "y"], ones([null, "", "NULL"]), BAR);
    expect(made.points.map(({ position }) => position)).toEqual([0, 1, 2]);
    expect(labels(made)[1]).toBe("(empty)");
  });
});

describe("bars", () => {
  test("leave room for a month without a row", () => {
    const made = plot(["x", "y"], ones(["2025-11-01", "2025-12-01", "2026-02-01"]), BAR);
    expect(labels(made)).toEqual(["Nov 2025", "Dec 2025", "Jan 2026", "Feb 2026"]);
    expect(values(made)).toEqual([1, 1, undefined, 1]);
  });

  test("keep the order of a ranking of days", () => {
    const made = plot(["x", "y"], ones(["2025-11-28", "2024-12-02", "2025-12-01"]), BAR);
    expect(labels(made)).toEqual(["Nov 28, 2025", "Dec 2, 2024", "Dec 1, 2025"]);
  });

  test("are cut at a readable number, and say so", () => {
    const made = plot(["x", "y"], numbered(61), BAR);
    expect(made.points).toHaveLength(60);
    expect(made.notes).toEqual(["Showing the first 60 of 61 bars."]);
  });
});

describe("values", () => {
  test("that are no finite number are gaps, and keep their text", () => {
    const cells = ["19.90", null, "NaN", "-Infinity", "", "0"];
    const made = plot(
      ["x", "y"],
      cells.map((cell, i) => [`c${i}`, cell]),
    );
    expect(values(made)).toEqual([19.9, null, null, null, null, 0]);
    expect(made.points.map(({ readings }) => readings[0]?.text).slice(0, 3)).toEqual([
      "19.90",
      "NULL",
      "NaN",
    ]);
    expect(hasValues(made)).toBe(true);
    expect(hasValues(plot(["x", "y"], [["a", "NaN"]]))).toBe(false);
  });

  test("that share a place are neither added up nor lost", () => {
    const made = plot(
      ["x", "y"],
      [
        ["a", "1"],
        ["a", "2"],
      ],
      BAR,
    );
    expect(values(made)).toEqual([1, 2]);
    expect(made.notes).toEqual(["Rows with the same x are drawn separately, not added up."]);
  });

  test("of very different sizes get an axis each", () => {
    const axes = (orders: string) =>
      plot(["x", "revenue", "orders"], [["a", "9000", orders]], {
        y: ["revenue", "orders"],
      }).series.map(({ axis }) => axis);
    expect(axes("12")).toEqual(["first", "second"]);
    expect(axes("-12")).toEqual(["first", "first"]);
    expect(axes("4000")).toEqual(["first", "first"]);
  });
});

describe("series", () => {
  const rows = [
    ["a", "5", "web"],
    ["a", "-2", "__proto__"],
    ["b", "7", "__proto__"],
    ["a", "3", null],
  ];

  test("come from a column's values, whatever those are", () => {
    const made = plot(["x", "y", "s"], rows, { series: "s" });
    expect(names(made)).toEqual(["web", "__proto__", "NULL"]);
    expect([values(made, 0), values(made, 1)]).toEqual([
      [5, undefined],
      [-2, 7],
    ]);
  });

  test("stack upwards and downwards apart", () => {
    const made = plot(["x", "y", "s"], rows, { ...BAR, series: "s", stacked: true });
    expect(valuesOn(made, "first")).toEqual([-2, 8, 0, 7]);
  });

  const many = numbered(10).map(([name, value]) => ["a", value, name]);

  test("beyond the colours are left out, smallest first", () => {
    const made = plot(["x", "y", "s"], many, { series: "s" });
    expect(names(made)).toEqual(["c10", "c9", "c8", "c7", "c6", "c5", "c4", "c3"]);
    expect(made.notes).toEqual(["Showing the 8 largest of 10 series."]);
  });

  test("beyond the colours still count towards a stack", () => {
    const made = plot(["x", "y", "s"], many, { ...BAR, series: "s", stacked: true });
    expect(names(made).at(-1)).toBe("3 others");
    expect(valuesOn(made, "first")).toEqual([0, 55]);
  });
});

describe("a pie", () => {
  const pie = (rows: Cell[][]) => slicesOf(plot(["x", "y"], rows, { chartType: "pie" }));

  test("merges its smallest slices", () => {
    const { slices } = pie(numbered(100))!;
    expect(slices).toHaveLength(8);
    expect(slices[0]).toMatchObject({ name: "c100", share: 100 / 5050 });
    expect(slices[7]).toMatchObject({ name: "93 others", value: (93 * 94) / 2 });
  });

  test("says what it leaves out", () => {
    expect(
      pie([
        ["a", "1"],
        ["b", null],
      ])?.notes,
    ).toEqual(["Not drawn: 1 row with no value."]);
  });

  test("refuses values that make no whole", () => {
    expect(
      pie([
        ["a", "5"],
        ["b", "-1"],
      ]),
    ).toBeUndefined();
    expect(pie([["a", "0"]])).toBeUndefined();
  });
});

describe("thinning", () => {
  const special: Record<number, Cell> = { 1234: "900", 4321: "-800", 7777: null };
  const rows = Array.from({ length: 10_000 }, (_, i) => [
    `${i}`,
    i in special ? special[i] : `${i % 7}`,
  ]);

  test.each(["line", "bar", "scatter"] as const)(
    "a %s keeps its peaks, and says so",
    (chartType) => {
      const made = plot(["x:number", "y"], rows, { chartType });
      expect(made.points.length).toBeLessThan(600);
      expect(values(made)).toEqual(expect.arrayContaining([900, -800]));
      expect(made.notes).toEqual([
        expect.stringContaining(`${made.points.length} of 10,000 points`),
      ]);
    },
  );

  test("a line keeps its ends and its gap", () => {
    expect(labels(plot(["x:number", "y"], rows))).toEqual(
      expect.arrayContaining(["0", "7777", "9999"]),
    );
  });
});
