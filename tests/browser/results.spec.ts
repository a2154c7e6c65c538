import { readFileSync } from "node:fs";
import { button, expect, expectAccessible, pick, screenshots, show, test } from "./fixtures.ts";

test("NULL and empty text stay apart, and a long cell folds", async ({ page, model }) => {
  const sql = "SELECT NULL AS a, '' AS b, 'NULL' AS c, repeat('x', 300) || 'end' AS d";
  const turn = await show(page, model, sql);
  await button(turn, "Show all 303 characters").click();
  await expect(turn.getByRole("cell")).toHaveText(["NULL", "", "NULL", /^x{300}end/]);
  await expect(turn.getByRole("cell").first().locator(".null")).toBeVisible();
  await expect(turn.locator(".null")).toHaveCount(1);
});

test("a few rows under a chart are shown whole", async ({ page, model }) => {
  const sql = "SELECT 'No. ' || n AS x, n AS y FROM generate_series(1, 6) n";
  const turn = await show(page, model, sql, { chartType: "bar", x: "x", y: ["y"] });
  await expect(turn.getByRole("cell", { name: "No. 6" })).toBeInViewport({ ratio: 0.95 });
});

test("a cut result says so, and draws only the rows in view", async ({ page, model }) => {
  const turn = await show(
    page,
    model,
    "SELECT 'row ' || n AS name FROM generate_series(1, 2500) n",
  );
  await expect(turn.getByRole("note")).toContainText(/1,?000/);
  await expect(turn).toContainText("First 1,000 rows only");
  await turn.getByRole("group", { name: "Running the query" }).press("End");
  await expect(turn.getByRole("cell", { name: "row 1000" })).toBeInViewport();
  await expect(turn.getByRole("columnheader")).toBeInViewport();
  expect(await turn.getByRole("row").count()).toBeLessThan(50);
});

test("rows sort by value, and are copied as sorted with formulas kept as text", async ({
  page,
  context,
  model,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const turn = await show(
    page,
    model,
    "SELECT * FROM (VALUES ('=1+1', 10), ('b', NULL), ('c', -9)) t(name, n)",
  );
  await button(turn, "n").click();
  await expect(turn.getByRole("columnheader").last()).toHaveAttribute("aria-sort", "ascending");
  await expect(turn.getByRole("cell")).toHaveText(["c", "-9", "=1+1", "10", "b", "NULL"]);

  await pick(turn, "Result actions", "Copy rows");
  await expect(page.getByText("Copied 3 rows")).toBeVisible();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(
    "name\tn\nc\t-9\n'=1+1\t10\nb\t",
  );
});

test("SQL is edited and run again, with an error marked where it is", async ({
  page,
  model,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 422/);
  const turn = await show(page, model, "SELECT total FROM orders");
  await button(turn, "Show SQL").click();
  await button(turn, "Edit SQL").click();
  const editor = turn.getByRole("textbox", { name: "SQL" });
  await editor.fill("SELECT '🎉', totl FROM orders");
  await editor.press("ControlOrMeta+Enter");
  await expect(turn.getByRole("alert")).toContainText('"totl" does not exist');
  await expect(turn.locator(".cm-lintRange-error")).toHaveText("totl");
  await expect(turn.locator(".cm-editor")).toHaveCSS("display", "flex");
  await expectAccessible(page);
  await screenshots(page, "sql-edit");

  await editor.fill("SELECT count(*) FROM orders");
  await button(turn, "Run").click();
  await expect(turn.getByRole("cell")).toHaveText(["2"]);
  await button(turn, "Restore the original").click();
  await expect(turn.getByRole("cell")).toHaveText(["19.90", "100.10"]);
});

test("a table becomes a chart of the user's choosing, saved as SVG and PNG", async ({
  page,
  model,
}, info) => {
  const turn = await show(
    page,
    model,
    "SELECT 'Q' || q AS quarter, s AS shop, q AS orders, q * 7 AS sales FROM generate_series(1, 2) q, unnest(ARRAY['<b>app', 'web']) s",
  );
  await button(turn, "Chart").click();
  await expect(button(turn, "Metric")).toBeDisabled();
  await button(turn, "Bar").click();
  await turn.getByLabel("Split by").selectOption("shop");
  await turn.getByLabel("orders").check();
  await turn.getByLabel("sales").uncheck();
  await turn.getByLabel("Stacked").check();
  await expect(turn.getByRole("list", { name: "Legend" }).getByRole("listitem")).toHaveText([
    "<b>app",
    "web",
  ]);
  await expect(turn.locator(".recharts-yAxis-tick-labels text").last()).toHaveText("4");
  await button(turn, "Result actions").click();
  await expectAccessible(page);
  await screenshots(page, "chart-controls");
  await page.keyboard.press("Escape");

  async function save(format: string): Promise<Buffer> {
    const download = page.waitForEvent("download");
    await pick(turn, "Result actions", `Save chart as ${format}`);
    const path = info.outputPath((await download).suggestedFilename());
    await (await download).saveAs(path);
    return readFileSync(path);
  }
  const svg = String(await save("SVG"));
  expect(svg).toMatch(/Running the query.*&lt;b&gt;app.*Q2/s);
  expect(svg).toContain('fill="rgb(230, 159, 0)"');
  expect(svg).not.toContain("var(");
  const png = await save("PNG");
  expect([String(png.subarray(1, 4)), png.readUInt32BE(16)]).toEqual([
    "PNG",
    2 * Number(/width="(\d+)"/.exec(svg)![1]),
  ]);

  await button(turn, "Table").click();
  await expect(turn.getByRole("figure")).toBeHidden();
});

test("a wide result draws only the columns in view, each under its heading", async ({
  page,
  model,
}) => {
  const columns = Array.from({ length: 50 }, (_, index) => `'value ${index}' AS c${index}`);
  const turn = await show(page, model, `SELECT ${columns.join()}`);
  const heading = turn.getByRole("columnheader", { name: "c49" });
  const cell = turn.getByRole("cell", { name: "value 49" });
  await expect(cell).toBeHidden();
  await heading.scrollIntoViewIfNeeded();
  await expect(cell).toBeInViewport();
  expect((await cell.boundingBox())!.x).toBe((await heading.boundingBox())!.x);
  expect(await turn.getByRole("cell").count()).toBeLessThan(20);
});
