import { expect, test } from "vitest";
import { shorten } from "../../web/ui/src/charts/labels.ts";
import { formatHeadline, formatTick, numberTicks } from "../../web/ui/src/charts/numbers.ts";
import { groupByAge } from "../../web/ui/src/chat/ages.ts";
import { highlight } from "../../web/ui/src/results/highlight.ts";

test.each([
  [10_500_000, "10.5M"],
  [-1500, "-1.5K"],
  [1_000_200, "1.0002M"],
  [0.005, "0.005"],
  [2e21, "2E21"],
])("the tick %d reads %s", (value, label) => {
  expect(formatTick(value)).toBe(label);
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
  expect(shorten("😀".repeat(9), 28)).toBe("😀😀…😀");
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
