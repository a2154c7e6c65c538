import type { Locator } from "@playwright/test";
import { chartCall } from "../support/model.ts";
import { bars, boxesOf, countColors, ticks, XY } from "./charts.ts";
import { ask, expect, expectAccessible, show, test } from "./fixtures.ts";

test("bars over a year of days are labelled without overlap", async ({ page, model }) => {
  const sql = "SELECT date '2025-03-02' + n AS x, n + 1 AS y FROM generate_series(0, 364) n";
  const turn = await show(page, model, sql, { chartType: "bar", ...XY });
  await expect(bars(turn)).toHaveCount(365);
  await expect(ticks(turn, "x").first()).toHaveText("Mar 2, 2025");
  await expect(ticks(turn, "x").last()).toHaveText(/2026$/);
  const labels = await boxesOf(ticks(turn, "x"));
  expect(labels.filter((box, i) => box.left < labels[i - 1]?.right)).toEqual([]);
});

test("series stand side by side or stacked, each in its own colour", async ({ page, model }) => {
  const sql =
    "SELECT 'Q' || q AS x, s, q AS y FROM generate_series(1, 2) q, unnest(ARRAY['app', 'shop', 'web']) s";
  const chart = { chartType: "bar", ...XY, series: "s" };
  const countColumns = async (turn: Locator) =>
    new Set((await boxesOf(bars(turn))).map(({ left }) => left)).size;

  const grouped = await show(page, model, sql, chart);
  await expect(bars(grouped)).toHaveCount(6);
  await expect(grouped.getByRole("list", { name: "Legend" }).getByRole("listitem")).toHaveText([
    "app",
    "shop",
    "web",
  ]);
  expect([await countColumns(grouped), await countColors(bars(grouped))]).toEqual([6, 3]);

  model.enqueue(
    { calls: [chartCall({ ...chart, title: "Stacked", stacked: true, result: "r1" })] },
    { text: "Stacked." },
  );
  const stacked = await ask(page, "Stack the same result");
  await expect(bars(stacked)).toHaveCount(6);
  expect(await countColumns(stacked)).toBe(2);
});

test("scatter and metric", async ({ page, model }) => {
  const sql = "SELECT n AS x, n * n AS y FROM generate_series(1, 12) n";
  const scatter = await show(page, model, sql, { chartType: "scatter", ...XY });
  await expect(scatter.locator(".recharts-symbols")).toHaveCount(12);
  await scatter.locator(".recharts-symbols").last().hover();
  await expect(scatter.getByRole("status")).toHaveText("X12Y144");

  const metric = await show(page, model, "SELECT 10500000.50 AS net_revenue", {
    chartType: "metric",
    y: ["net_revenue"],
  });
  await expect(metric.getByRole("term")).toHaveText("Net revenue");
  await expect(metric.getByRole("definition")).toHaveText("10,500,000.50");
  await expectAccessible(page);
});

test("a pie of a cut result becomes bars, since its shares would be wrong", async ({
  page,
  model,
}) => {
  const sql = "SELECT 'No. ' || n AS x, n AS y FROM generate_series(1, 1001) n";
  const turn = await show(page, model, sql, { chartType: "pie", ...XY });
  await expect(turn).toContainText("Drawn as bars");
});

test("a pie of negative values becomes bars, and says so", async ({ page, model }) => {
  const turn = await show(page, model, "SELECT * FROM (VALUES ('Gain', 5), ('Loss', -3)) t(x, y)", {
    chartType: "pie",
    ...XY,
  });
  await expect(bars(turn)).toHaveCount(2);
  await expect(turn).toContainText("Drawn as bars");
});

test("a long line is thinned, keeps its spike, and says so", async ({ page, model }) => {
  const sql =
    "SELECT date '2023-01-01' + n AS x, CASE n WHEN 601 THEN 990 ELSE n % 7 END AS y FROM generate_series(1, 1000) n";
  const turn = await show(page, model, sql, { chartType: "line", ...XY });
  await expect(turn.getByRole("figure")).toContainText(/Showing \d{3} of 1,000 points/);
  await expect(ticks(turn, "y").last()).toHaveText("1000");
});
