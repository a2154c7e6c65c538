/** Faults that users of similar products report, in the page. tests/e2e/reports has the others. */
import type { Page } from "@playwright/test";
import { type Engine, ENGINES, openSource, spelling } from "../e2e/reports/engines.ts";
import { VALUE_REPORTS } from "../e2e/reports/values.ts";
import { makeFolder, removeFolder } from "../support/folder.ts";
import { type MockModel, sqlCall, startModel } from "../support/model.ts";
import { bars, boxesOf, countColors, ticks, XY } from "./charts.ts";
import { ask, expect, screenshots, show, test } from "./fixtures.ts";

const LINE = { chartType: "line", ...XY };
const ONE_GAP = /^M[^M]+M[^M]+$/;

type Report = (page: Page, model: MockModel, engine: Engine) => Promise<void>;

const REPORTS: Record<string, Report> = {
  async "Not-a-number, in a chart"(page, model, engine) {
    if (engine === "mariadb") return;
    const odd = engine === "sqlite" ? ["-9e999", "9e999"] : ["'NaN'::float8", "'Infinity'"];
    const sql = `SELECT n AS x, CASE n WHEN 3 THEN ${odd[0]} WHEN 6 THEN ${odd[1]}
      WHEN 9 THEN NULL ELSE n END AS y FROM numbers WHERE n < 12 ORDER BY n`;
    const turn = await show(page, model, sql, LINE);
    await expect(turn.locator(".recharts-line-curve")).toHaveAttribute("d", /^(M[^M]+){4}$/);
  },

  async "Shifted times, on an axis"(page, model, engine) {
    const type = (name: string) => (engine === "sqlite" ? "" : name);
    for (const [kind, first, last, label] of [
      ["timestamp", "2025-03-09 02:30:00", "2025-03-09 03:30:00", "Mar 9, 2025, 02:30"],
      ["date", "2025-03-01", "2025-03-02", "Mar 1, 2025"],
    ]) {
      const sql = `SELECT ${type(kind)} '${first}' AS x, 7 AS y
        UNION ALL SELECT ${type(kind)} '${last}', 8`;
      const turn = await show(page, model, sql, LINE);
      await expect(ticks(turn, "x").first()).toHaveText(label);
      await turn.getByRole("application").focus();
      await expect(turn.getByRole("status")).toHaveText(`${label}Y7`);
    }
  },

  async "Row cap misses a form"(page, model) {
    const turn = await show(page, model, "WITH c AS (SELECT id FROM customers) SELECT * FROM c;");
    await expect(turn).toContainText("First 500 rows only");
  },

  async "A join inflates a sum"(page, model) {
    const sql = "SELECT sum(o.total) FROM orders o JOIN items l ON l.order_id = o.id";
    const turn = await show(page, model, sql);
    await expect(turn.getByRole("note")).toContainText("sum(o.total) may be too high");
    await expect(turn.getByRole("group", { name: "Checks" })).toContainText("Low confidence");
  },

  async "Invented figures"(page, model) {
    const claim = { text: "We have 500 customers, worth 12,345." };
    model.enqueue(
      { calls: [sqlCall("SELECT id, worth FROM customers ORDER BY id")] },
      claim,
      claim,
    );
    const turn = await ask(page, "What are our customers worth?");
    await expect(turn.locator(".prose .unsupported")).toHaveText(["500", "12,345"]);
  },

  async "Bad charts: three years, millions and a NULL"(page, model, engine) {
    const month = {
      postgres: "timestamp '2022-12-01' + n * interval '1 month'",
      sqlite: "datetime('2022-12-01', n || ' months')",
      mariadb: "timestamp '2022-12-01 00:00:00' + INTERVAL n MONTH",
    };
    const sql = `SELECT ${spelling(month, engine)} AS x, nullif(n, 11) * 300000 AS y
      FROM numbers WHERE n <= 35`;
    const turn = await show(page, model, sql, LINE);
    await expect(ticks(turn, "x")).toHaveText(
      [2023, 2024, 2025].flatMap((year) => [`Jan ${year}`, `Jul ${year}`]),
    );
    await expect(ticks(turn, "y")).toHaveText(["0", "2M", "4M", "6M", "8M", "10M", "12M"]);
    await expect(turn.locator(".recharts-line-curve")).toHaveAttribute("d", ONE_GAP);
    await screenshots(page, `years-${engine}`);
  },
};

for (const engine of ENGINES)
  test(`reported faults, on ${engine}`, async ({ page, serve }) => {
    const folder = makeFolder();
    const [source, model] = await Promise.all([openSource(engine, folder), startModel()]);
    try {
      await page.goto((await serve({ ...source.env, ...model.env })).signInUrl);

      for (const { kind, sql, columns, rows, except } of VALUE_REPORTS) {
        if (except?.[engine]) continue;
        await test.step(kind, async () => {
          const turn = await show(page, model, spelling(sql, engine));
          const cells = spelling(rows, engine).flat();
          await expect(turn.getByRole("columnheader")).toHaveText(spelling(columns, engine));
          await expect
            .poll(() => turn.getByRole("cell").allTextContents())
            .toEqual(cells.map((cell) => cell ?? "NULL"));
          if (cells.length === 0) await expect(turn).toContainText("The query returned no rows.");
        });
      }
      for (const [kind, report] of Object.entries(REPORTS))
        await test.step(kind, () => report(page, model, engine));
    } finally {
      await Promise.all([model.stop(), source.close()]);
      removeFolder(folder);
    }
  });

test("Bad charts: thirty bars, wide letters, a pie and years", async ({ page, model }) => {
  for (const [name, count] of [
    ["Insulated stainless steel travel mug with a lid, size ", 30],
    ["東京都千代田区の店", 8],
  ] as const) {
    const sql = `SELECT '${name}' || n AS x, n * 350000 AS y FROM generate_series(1, ${count}) n`;
    const turn = await show(page, model, sql, { chartType: "bar", ...XY });
    await expect(bars(turn)).toHaveCount(count);
    await expect(ticks(turn, "y")).toHaveText(
      Array.from({ length: count }, (_, i) => new RegExp(`^${name.slice(0, 9)}.*\\D?${i + 1}$`)),
    );
    const [frame] = await boxesOf(turn.getByRole("figure"));
    const labels = await boxesOf(ticks(turn, "y"));
    expect(
      labels.filter((box, i) => box.left < frame.left || box.top < labels[i - 1]?.bottom),
    ).toEqual([]);
    await screenshots(page, `bars-${count}`);
  }

  const squares = "SELECT n AS x, n * n AS y FROM generate_series(1, 12) n";
  const pie = await show(page, model, squares, { chartType: "pie", ...XY });
  await expect(pie.locator(".recharts-sector")).toHaveCount(8);
  expect(await countColors(pie.locator(".recharts-sector"))).toBe(8);
  await expect(pie.getByRole("listitem").last()).toHaveText(/5 others\s*55\s*8\.5%/);
  await screenshots(page, "pie");

  const yearly = "SELECT 2022 + n AS x, 9000000 + n * 500000 AS y FROM generate_series(0, 3) n";
  const dots = await show(page, model, yearly, { chartType: "scatter", ...XY });
  await expect(ticks(dots, "x")).toHaveText(["2022", "2023", "2024", "2025"]);
  await expect(ticks(dots, "y")).toHaveText(["9M", "9.5M", "10M", "10.5M"]);
  await screenshots(page, "scatter");
});

test("Abandoned query runs on: closing the tab ends it", async ({ context, serve }) => {
  const folder = makeFolder();
  const [source, model] = await Promise.all([openSource("postgres", folder), startModel()]);
  const limits = { ASSAY_QUERY_TIMEOUT_MS: "300000", ASSAY_RESUME_GRACE_MS: "100" };
  const running = () =>
    source.database!.query(`SELECT DISTINCT 1 FROM pg_stat_activity
      WHERE datname = current_database() AND state = 'active' AND query ~ 'AS h[u]ge'`);
  const tab = await context.newPage();
  await tab.goto((await serve({ ...source.env, ...model.env, ...limits })).signInUrl);
  model.enqueue({
    calls: [sqlCall("SELECT count(*) AS huge FROM numbers a, numbers b, numbers c")],
  });
  await ask(tab, "Count for ever");
  await expect.poll(running).toEqual([["1"]]);

  await tab.close();

  await expect.poll(running).toEqual([]);
  await Promise.all([model.stop(), source.close()]);
  removeFolder(folder);
});
