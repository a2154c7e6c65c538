import type { Locator } from "@playwright/test";
import { chartCall } from "../support/model.ts";
import { ask, expect, expectAccessible, show, test } from "./fixtures.ts";

const XY = { x: "x", y: ["y"] };

const ticks = (turn: Locator, axis: "x" | "y") =>
  turn.locator(`.recharts-${axis}Axis-tick-labels text`);
const bars = (turn: Locator) => turn.locator(".recharts-bar-rectangle path");

function boxesOf(shapes: Locator): Promise<DOMRect[]> {
  return shapes.evaluateAll((all) => all.map((shape) => shape.getBoundingClientRect().toJSON()));
}

async function countColors(shapes: Locator): Promise<number> {
  return new Set(
    await shapes.evaluateAll((all) => all.map((shape) => getComputedStyle(shape).fill)),
  ).size;
}

test("thirty bars keep every label readable, and big numbers short", async ({ page, model }) => {
  const sql =
    "SELECT 'Insulated stainless steel travel mug with a lid, size ' || n AS x, n * 350000 AS y FROM generate_series(1, 30) n";
  const turn = await show(page, model, sql, { chartType: "bar", ...XY });
  await expect(bars(turn)).toHaveCount(30);
  await expect(ticks(turn, "y")).toHaveText(
    Array.from({ length: 30 }, (_, i) => new RegExp(`^Insulated.*size ${i + 1}$`)),
  );
  await expect(ticks(turn, "x")).toHaveText(["0", "2M", "4M", "6M", "8M", "10M", "12M"]);

  const [frame] = await boxesOf(turn.getByRole("figure"));
  const labels = await boxesOf(ticks(turn, "y"));
  expect(
    labels.filter((box, i) => box.left < frame.left || box.top < labels[i - 1]?.bottom),
  ).toEqual([]);
});

test("a time axis keeps years and the database's clock, and breaks at a NULL", async ({
  page,
  model,
}) => {
  const monthly =
    "SELECT (date '2023-01-01' + n * interval '1 month')::date AS x, nullif(n, 10) AS y FROM generate_series(0, 35) n";
  const months = await show(page, model, monthly, { chartType: "line", ...XY });
  await expect(ticks(months, "x")).toHaveText([
    "Jan 2023",
    "Jul 2023",
    "Jan 2024",
    "Jul 2024",
    "Jan 2025",
    "Jul 2025",
  ]);
  await expect(months.locator(".recharts-line-curve")).toHaveAttribute("d", /^M[^M]+M[^M]+$/);

  // Half past two did not happen that night in the browser's zone.
  const hourly =
    "SELECT timestamptz '2025-03-09 02:30' + n * interval '1 hour' AS x, n + 0.50 AS y FROM generate_series(0, 2) n";
  const hours = await show(page, model, hourly, { chartType: "area", ...XY });
  await expect(hours.locator(".recharts-area-area")).toBeVisible();
  await expect(ticks(hours, "x").first()).toHaveText(/^Mar 9, 2025, 0(2:30|3:00)$/);
  await hours.getByRole("application").focus();
  await expect(hours.getByRole("status")).toHaveText("Mar 9, 2025, 02:30Y0.50");
});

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

test("pie, scatter and metric", async ({ page, model }) => {
  const sql = "SELECT n AS x, n * n AS y FROM generate_series(1, 12) n";
  const pie = await show(page, model, sql, { chartType: "pie", ...XY });
  await expect(pie.locator(".recharts-sector")).toHaveCount(8);
  expect(await countColors(pie.locator(".recharts-sector"))).toBe(8);
  await expect(pie.getByRole("listitem").last()).toHaveText(/5 others\s*55\s*8\.5%/);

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
  await expect(ticks(turn, "y").last()).toHaveText("1K");
});
