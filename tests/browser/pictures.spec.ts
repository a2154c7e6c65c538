/** Screens that are only looked at, and the picture in the README. */
import { join } from "node:path";
import { chartCall, sqlCall, startModel } from "../support/model.ts";
import { hasPublicSchema, loadPublicSchema, PUBLIC_SCHEMAS } from "../support/public-schemas.ts";
import { link, open } from "./administration.ts";
import { ask, button, expect, expectAnswered, screenshots, test } from "./fixtures.ts";

const folder = process.env.ASSAY_SCREENSHOTS;

test.skip(!folder, "It runs only to take screenshots");

test("the README's picture", async ({ page, serve }) => {
  const model = await startModel();
  const server = await serve(model.env);
  const sql = `SELECT strftime('%Y-%m', order_date) AS month, sum(total) AS revenue
    FROM orders
    WHERE status NOT IN ('cancelled', 'refunded')
      AND order_date >= date('now', 'start of month', '-24 months')
      AND order_date < date('now', 'start of month')
    GROUP BY month ORDER BY month`;
  const { rows } = (await server.post("/api/sql", { sql })).body;
  const revenues: number[] = rows.map(([, revenue]: string[]) => Number(revenue));
  const [best, first] = [Math.max(...revenues), revenues[0]].map((n) => n.toLocaleString("en-US"));
  const title = "Revenue in the last 24 full months (USD)";
  model.enqueue(
    { calls: [sqlCall(sql), chartCall({ chartType: "line", title, x: "month", y: ["revenue"] })] },
    {
      text: `Revenue is growing. The best month brought in **$${best}**, against $${first} in the first.`,
    },
  );

  await page.setViewportSize({ width: 1280, height: 920 });
  await open(page, server, "/");
  await button(page, "Hide this reminder").click();
  const turn = await ask(page, "How has revenue developed?");
  await expectAnswered(turn);
  await expect(turn.getByRole("application")).toBeVisible();
  await page.screenshot({ path: join(folder!, "screenshot.png"), animations: "disabled" });
  await model.stop();
});

for (const name of PUBLIC_SCHEMAS)
  test(`the catalog and the workbench on ${name}`, async ({ page, serve }) => {
    test.skip(!hasPublicSchema(name), "../shared/data is absent");
    const table = name === "musicbrainz" ? "musicbrainz.artist" : "sales.salesorderheader";
    const database = await loadPublicSchema(name);
    const server = await serve({ DATABASE_URL: database.url });

    await open(page, server, "/catalog");
    await expect(page.getByRole("list", { name: "Tables" })).toBeVisible();
    await screenshots(page, `${name}-catalog`);
    await link(page, "Schema map").click();
    await expect(page.locator(".map-table")).toHaveCount(13);
    await screenshots(page, `${name}-map`);
    await page.goto(`${server.url}/catalog/tables/${table}`);
    await expect(page.getByRole("table")).toBeVisible();
    await screenshots(page, `${name}-table`);

    await link(page, "Query").click();
    await button(page, "Browse rows").click();
    await expect(page.getByText(/^\d+ rows/).first()).toBeVisible();
    await screenshots(page, `${name}-workbench`);
    await button(page, "Plan").click();
    await expect(page.getByRole("cell").first()).toHaveText("Limit");
    await screenshots(page, `${name}-plan`);
    await page.goto("about:blank");
    await database.drop();
  });
