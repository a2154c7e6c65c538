import { readFileSync } from "node:fs";
import { chartCall, sqlCall } from "../support/model.ts";
import {
  ask,
  button,
  expect,
  expectAccessible,
  expectAnswered,
  pick,
  screenshots,
  show,
  test,
} from "./fixtures.ts";

test("cells are exact, and NULL, empty and same-named columns stay apart", async ({
  page,
  model,
}) => {
  const turn = await show(
    page,
    model,
    `SELECT 9007199254740993::bigint AS n, 19.90 AS n, 'NaN'::float8 AS "2025", NULL AS a, '' AS b, 'NULL' AS c,
            timestamp '2025-03-09 02:30' AS d, repeat('x', 300) || 'end' AS e`,
  );
  await expect(turn.getByRole("columnheader")).toHaveText([
    "n",
    "n",
    "2025",
    "a",
    "b",
    "c",
    "d",
    "e",
  ]);
  await button(turn, "Show all 303 characters").click();
  await expect(turn.getByRole("cell")).toHaveText([
    "9007199254740993",
    "19.90",
    "NaN",
    "NULL",
    "",
    "NULL",
    "2025-03-09 02:30:00",
    /^x{300}end/,
  ]);
  await expect(turn.getByRole("cell").nth(3).locator(".null")).toBeVisible();
  await expect(turn.locator(".null")).toHaveCount(1);

  const empty = await show(page, model, "SELECT id FROM orders WHERE false");
  await expect(empty.getByRole("columnheader")).toHaveText(["id"]);
  await expect(empty).toContainText("The query returned no rows.");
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

test("markup stays text wherever it comes from", async ({ page, model }) => {
  const markup = "<img src=x><b>bold</b>";
  const links = "![pixel](/pixel.png) [run](javascript:void(0)) [docs](/docs) from ~5 to 6~";
  const answer = { text: `${markup}\n\n<script>document.title = 1</script>\n\n${links}` };
  model.enqueue(
    {
      calls: [
        sqlCall(`SELECT '${markup}' AS "${markup}", 1 AS n`, markup),
        chartCall({ chartType: "pie", title: markup, x: markup, y: ["n"] }),
      ],
    },
    // Its figures are not in the result, so a correction is asked for.
    answer,
    answer,
  );
  const turn = await ask(page, markup);
  await expectAnswered(turn);
  await expect(turn.getByRole("columnheader").first()).toHaveText(markup);
  await expect(turn.getByRole("cell").first()).toHaveText(markup);
  await expect(turn.getByRole("heading", { level: 3 })).toHaveText(markup);
  await expect(turn.getByRole("list", { name: "Legend" })).toContainText(markup);
  await expect(turn).toContainText("<script>document.title = 1</script>");
  await expect(turn).toContainText("[image: pixel] run docs from ~5 to 6~");
  await expect(turn.getByRole("link")).toHaveText(["docs"]);
  await expect(turn.locator("img, script, b:text('bold')")).toHaveCount(0);
  await expect(page.getByRole("navigation", { name: "Chats" }).getByRole("link")).toHaveText([
    markup,
  ]);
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
