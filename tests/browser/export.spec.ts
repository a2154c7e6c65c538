import { readFileSync } from "node:fs";
import type { Locator } from "@playwright/test";
import { makeUser } from "../support/accounts.ts";
import { startModel } from "../support/model.ts";
import { readCsv, readXlsx } from "../support/sheets.ts";
import { confirm, open } from "./administration.ts";
import { button, expect, expectAccessible, pick, screenshots, show, test } from "./fixtures.ts";

test.use({ extraSettings: { ASSAY_MAX_ROWS: "2", ASSAY_EXPORT_MAX_ROWS: "4" } });

async function download(turn: Locator, menu: string, item: string): Promise<[string, Buffer]> {
  const [file] = await Promise.all([turn.page().waitForEvent("download"), pick(turn, menu, item)]);
  return [file.suggestedFilename(), readFileSync(await file.path())];
}

test("a result downloads as it is shown, or in full", async ({ page, model }) => {
  const turn = await show(page, model, "SELECT -n AS n FROM generate_series(1, 4) n");

  const [name, stored] = await download(turn, "Result actions", "Download CSV");
  expect(name).toMatch(/^[a-z-]+-first-2-rows\.csv$/);
  expect(await readCsv(stored)).toEqual([["n"], ["-1"], ["-2"]]);

  await turn.getByRole("columnheader").getByRole("button").click();
  const [, sorted] = await download(turn, "Result actions", "Download Excel");
  expect(await readXlsx(sorted)).toEqual([["n"], [-2], [-1]]);

  const [fullName, full] = await download(turn, "Download all rows", "All rows as Excel");
  expect(fullName).toBe(name.replace("-first-2-rows.csv", ".xlsx"));
  expect(await readXlsx(full)).toEqual([["n"], [-1], [-2], [-3], [-4]]);
  await expectAccessible(page);
  await screenshots(page, "export");
});

test("a viewer downloads all the rows of an answer, and of its tile", async ({
  page,
  serve,
  settings,
}) => {
  const model = await startModel();
  const server = await serve({ ...model.env, ...settings });
  const rows = [["n"], ["1"], ["2"], ["3"]];
  await open(page, await makeUser(server), "/");
  const turn = await show(page, model, "SELECT n FROM generate_series(1, 3) n");
  const [, ofAnswer] = await download(turn, "Download all rows", "All rows as CSV");
  expect(await readCsv(ofAnswer)).toEqual(rows);

  await pick(turn, "Result actions", "Pin to a board");
  await page.getByLabel("Name of the new board").fill("Mine");
  await confirm(page, "Pin");
  await page.getByRole("link", { name: "Boards" }).click();
  await page.getByRole("link", { name: /^Mine/ }).click();
  const [, ofTile] = await download(page.getByRole("main"), "Download all rows", "All rows as CSV");
  expect(await readCsv(ofTile)).toEqual(rows);
  await model.stop();
});

test("a full export says why it failed, and can be cancelled", async ({
  page,
  model,
  expectedErrors,
}) => {
  expectedErrors.push(/413/);
  const saved: unknown[] = [];
  page.on("download", (file) => saved.push(file));
  const turn = await show(page, model, "SELECT n FROM generate_series(1, 5) n");

  await pick(turn, "Download all rows", "All rows as CSV");
  await expect(page.getByText("more than the 4 rows that an export may hold")).toBeVisible();

  await page.route("**/api/export", () => {});
  await pick(turn, "Download all rows", "All rows as CSV");
  await Promise.all([page.waitForEvent("requestfailed"), button(turn, "Cancel download").click()]);
  await expect(button(turn, "Download all rows")).toBeVisible();
  expect(saved).toEqual([]);
});
