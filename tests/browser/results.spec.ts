import { chartCall, sqlCall } from "../support/model.ts";
import { ask, button, expect, expectAnswered, show, test } from "./fixtures.ts";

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
  await expect(page.getByRole("navigation").getByRole("link")).toHaveText([markup]);
});
