import { expect, test } from "vitest";
import { shorten } from "../../web/ui/src/charts/labels.ts";
import {
  addUp,
  formatHeadline,
  numberTicks,
  tickFormatter,
} from "../../web/ui/src/charts/numbers.ts";
import { groupByAge } from "../../web/ui/src/chat/ages.ts";
import { canFormat } from "../../web/ui/src/chat/formatting.ts";
import { highlight } from "../../web/ui/src/results/highlight.ts";

test.each([
  [[0, 10_500_000], "0 10.5M"],
  [[-15_000, 1_000_200], "-15K 1.0002M"],
  [[2019, 2020], "2019 2020"],
  [[0, 0.005], "0 0.005"],
  [[0, 2e21], "0 2E21"],
  [[100_000_001, 100_000_002], "100000001 100000002"],
])("the ticks %j read %s", (ticks, labels) => {
  expect(ticks.map(tickFormatter(ticks)).join(" ")).toBe(labels);
});

test("values that differ only by rounding get ticks that differ", () => {
  const ticks = numberTicks([0.3, 0.1 + 0.2], 7);
  expect(new Set(ticks).size).toBe(ticks.length);
});

test.each([
  [["9007199254740993", "1"], "9007199254740994"],
  [["123456789012345.67", "0.10"], "123456789012345.77"],
  [["-.5", "0.25", "+0."], "-0.25"],
  [["1e-1", "0.2"], "0.3"],
])("%j add up to %s", (cells, total) => {
  expect(addUp(cells)).toBe(total);
});

test.each([
  ["a long answer", "Some **words**, and 12% of a_name.\n\n".repeat(300), true],
  ["a table", "|a|b|c|d|e|f|g|h|\n".repeat(500), true],
  ["a rule", `${"-".repeat(80)}\n> - 1. nested`, true],
  ["50,001 characters", "a".repeat(50_001), false],
  ["deep quotes", `Hm.\n${">".repeat(33)}`, false],
  ["deep lists", "- 1. ".repeat(17), false],
  ["endless emphasis", "*a ".repeat(2001), false],
  ["a table of empty cells", `${"|a".repeat(200)}\n${"a\n".repeat(200)}`, false],
])("whether %s is formatted", (_, text, formatted) => {
  expect(canFormat(text)).toBe(formatted);
});

test.each([
  [
    [0, 10_500_000],
    [0, 2e6, 4e6, 6e6, 8e6, 10e6, 12e6],
  ],
  [
    [0, 2],
    [0, 1, 2],
  ],
  [
    [-0.15, 0.3],
    [-0.2, -0.1, 0, 0.1, 0.2, 0.3],
  ],
  [[0], [0, 1]],
])("ticks enclose %j", (values, ticks) => {
  expect(numberTicks(values, 7)).toEqual(ticks);
});

test.each([
  ["9007199254740993", "9,007,199,254,740,993"],
  ["1234.50", "1,234.50"],
  ["86.6666666666666667", "86.67"],
  ["0.00041234", "0.000412"],
  ["2026", "2026"],
  ["NaN", "NaN"],
  [null, "NULL"],
])("the headline for %s is %s", (cell, headline) => {
  expect(formatHeadline(cell)).toBe(headline);
});

test("a shortened label keeps both its ends, and whole characters", () => {
  expect(shorten("Insulated travel mug, blue", 105)).toBe("Insulated… blue");
  expect(shorten("😀".repeat(9), 49)).toBe("😀😀…😀");
  expect(shorten("Mug", 105)).toBe("Mug");
});

test("SQL is coloured by its structure", () => {
  const coloured = highlight(
    `select sum(t.end), 'from' as "order", q1 -- limit 1\nFROM t where $a$ 2 $a$ > 1.5`,
  )
    .filter(({ kind }) => kind !== "plain")
    .map(({ kind, text }) => `${kind} ${text}`);
  expect(coloured).toEqual([
    "keyword select",
    "call sum",
    "string 'from'",
    "keyword as",
    "comment -- limit 1",
    "keyword FROM",
    "keyword where",
    "string $a$ 2 $a$",
    "number 1.5",
  ]);
});

test("colouring loses no character, wherever a statement breaks off", () => {
  const sql = `SELECT E'a\\'b', 'c''d', "é""f", $$x$$, $1 /* 😀 */\r\nFROM [t] -- end`;
  for (let length = 0; length <= sql.length; length++) {
    const start = sql.slice(0, length);
    expect(
      highlight(start)
        .map(({ text }) => text)
        .join(""),
    ).toBe(start);
  }
});

test("chats are grouped by the local calendar", () => {
  const chat = (day: number, hour: number) => ({
    id: `${day}`,
    title: "",
    updatedAt: new Date(2026, 2, day, hour).toISOString(),
  });
  const groups = groupByAge(
    [chat(10, 0), chat(9, 23), chat(8, 23), chat(3, 0), chat(2, 23)],
    new Date(2026, 2, 10, 1),
  );
  expect(groups.map(({ age, chats }) => [age, ...chats.map(({ id }) => id)])).toEqual([
    ["Today", "10"],
    ["Yesterday", "9"],
    ["Previous 7 days", "8", "3"],
    ["Older", "2"],
  ]);
});
