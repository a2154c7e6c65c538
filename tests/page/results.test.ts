import { describe, expect, test } from "vitest";
import { chartFor } from "../../web/ui/src/charts/choices.ts";
import { toTabSeparated } from "../../web/ui/src/results/clipboard.ts";
import { orderOf } from "../../web/ui/src/results/sort.ts";
import type { Cell } from "../../web/ui/src/server/types.ts";
import { resultOf } from "./results.ts";

function sorted(kind: string, cells: Cell[], descending = false): Cell[] {
  const result = resultOf(
    [`x:${kind}`],
    cells.map((cell) => [cell]),
  );
  return orderOf(result, { column: 0, descending }).map((index) => cells[index]);
}

describe("sorting", () => {
  test.each([
    [
      "number",
      [
        "-Infinity",
        "-10",
        "-0.10000000000000000002",
        "-0.1",
        "9",
        "1e3",
        "9007199254740992",
        "9007199254740993",
        "NaN",
        null,
      ],
    ],
    ["date", ["2025-11-02 01:30:00-07", "2025-11-02 01:10:00-08", null]],
    ["text", ["", "apple", "Banana", "row 9", "row 10", null]],
  ])("goes by the value of a %s", (kind, cells) => {
    expect(sorted(kind, cells.toReversed())).toEqual(cells);
  });

  test("keeps NULL last when descending", () => {
    expect(sorted("number", [null, "1", "2"], true)).toEqual(["2", "1", null]);
  });
});

test.each([
  ["number", "-9007199254740993.50", "-9007199254740993.50"],
  ["number", "-1+A1", "'-1+A1"],
  ["text", "-1", "'-1"],
  ["text", " @SUM(A1)", "' @SUM(A1)"],
  ["text", 'a\t=1\n"b"', '"a\t=1\n""b"""'],
])("a copied %s %j is pasted as %j", (kind, cell, pasted) => {
  const { columns, rows } = resultOf([`=x:${kind}`], [[cell]]);
  expect(toTabSeparated(columns, rows)).toBe(`'=x\n${pasted}`);
});

describe("choosing a chart", () => {
  const row = ["1", "web", "2025-01-01", "5"];
  const sales = resultOf(["id:number", "shop", "day:date", "total:number"], [row, row]);

  test.each([
    ["bar", "shop"],
    ["line", "day"],
    ["scatter", "id"],
  ] as const)("a %s goes along %s", (type, x) => {
    expect(chartFor(sales, type, "")).toMatchObject({ x, y: ["total"] });
  });

  test("offers none that does not fit", () => {
    expect(chartFor(sales, "metric", "")).toBeUndefined();
    expect(chartFor(resultOf(["a", "b"], [["x", "y"]]), "bar", "")).toBeUndefined();
  });
});
