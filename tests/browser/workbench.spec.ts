import type { Locator, Page } from "@playwright/test";
import { createDatabase } from "../support/postgres.ts";
import { open } from "./administration.ts";
import {
  button,
  expect,
  expectAccessible,
  FAN_OUT_SQL,
  gate,
  pick,
  screenshots,
  show,
  test,
} from "./fixtures.ts";

const RUN = "ControlOrMeta+Enter";
const ENDLESS_SQL = "SELECT count(*) FROM generate_series(1, 90000) a, generate_series(1, 90000) b";

const editorOf = (page: Page): Locator => page.getByRole("textbox", { name: "SQL", exact: true });
const cellsOf = (page: Page): Locator =>
  page.getByRole("region", { name: "Output" }).getByRole("cell");

/** Types the start of a name, which alone opens the list of offers. */
async function offer(page: Page, typed: string, name: string): Promise<Locator> {
  const option = page.getByRole("option", { name: new RegExp(`^${name}`) }).first();
  await page.keyboard.type(typed);
  await expect(option).toBeVisible();
  return option;
}

async function complete(page: Page, typed: string, name: string): Promise<void> {
  await (await offer(page, typed, name)).click();
}

test("starters, drafts and history on the demo", async ({ page, serve, expectedErrors }) => {
  const server = await serve();
  await page.goto(server.signInUrl);
  await page.getByRole("link", { name: "Workbench" }).click();
  await expect(page.getByRole("link", { name: "orders", exact: true })).toBeVisible();
  await expect(editorOf(page)).toBeFocused();
  await screenshots(page, "workbench-empty");

  await editorOf(page).fill("SELECT '<b>mine</b>' -- kept");
  await page.getByRole("link", { name: "orders", exact: true }).click();
  await button(page, "Count rows").click();
  await button(page, "Count by month of order_date").click();
  await expect(page.getByRole("figure", { name: /line chart/ })).toBeVisible();
  await expect(editorOf(page)).toHaveText(/^SELECT '<b>mine<\/b>' -- kept;SELECT date\(order_date/);
  await expectAccessible(page);
  await screenshots(page, "workbench-starter");

  await page.reload();
  await expect(button(page, "Browse rows")).toBeVisible();
  await expect(editorOf(page)).toContainText("order_date");
  await page.keyboard.press(RUN);
  await expect(cellsOf(page)).toHaveText(["<b>mine</b>"]);

  await page.evaluate(() => sessionStorage.clear());
  await page.reload();
  await expect(editorOf(page), "a new tab has the draft too").toContainText("order_date");

  await page.getByRole("link", { name: "History" }).click();
  const past = page.getByRole("list", { name: "History" }).getByRole("listitem");
  await expect(past.first()).toContainText("<b>mine</b>");
  await past.filter({ hasText: "order_date" }).getByRole("code").click();
  await button(page, "Plan").click();
  await expect(cellsOf(page).first()).toContainText("SCAN orders");
  await screenshots(page, "workbench-history");
  await button(page, "Clear history").click();
  await button(page, "Clear").click();
  await expect(page.getByText("No queries yet")).toBeVisible();

  await page.getByRole("link", { name: "Tables" }).click();
  await page.getByRole("link", { name: "Open in the catalog" }).click();
  await expect(page.getByRole("heading", { name: /orders$/, level: 1 })).toBeVisible();

  expectedErrors.push(/status of 401/);
  await pick(page, /^Account/, "Sign out");
  await expect(button(page, "Sign in")).toBeVisible();
  expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).not.toContain(
    "SELECT",
  );
});

test.describe(() => {
  test.use({ extraSettings: { ASSAY_QUERY_TIMEOUT_MS: "300000" } });

  test("a chat's query is opened, planned, mended and cancelled", async ({
    page,
    model,
    expectedErrors,
  }) => {
    expectedErrors.push(/status of 422/);
    const turn = await show(page, model, "SELECT total FROM orders");
    await pick(turn, "Result actions", "Open in workbench");
    await expect(cellsOf(page)).toHaveText(["19.90", "100.10"]);

    await editorOf(page).fill(FAN_OUT_SQL);
    await button(page, "Plan").click();
    await expect(cellsOf(page).first()).toHaveText("Aggregate");
    await expect(page.getByRole("note")).toContainText("items");
    await expectAccessible(page);
    await screenshots(page, "workbench-plan");

    await editorOf(page).fill("SELECT '😀;';\nSELECT '😀', totl FROM orders");
    await page.keyboard.press(RUN);
    await expect(page.locator(".cm-lintRange-error")).toHaveText("totl");
    await screenshots(page, "workbench-failed");
    await button(page, "Line 2, column 13").click();
    for (let i = 0; i < 4; i++) await page.keyboard.press("Delete");
    await complete(page, "tot", "total");
    await page.keyboard.press(RUN);
    await expect(cellsOf(page)).toHaveText(["😀", "19.90", "😀", "100.10"]);

    await editorOf(page).fill("SELECT 1 + 23");
    await page.keyboard.press("ArrowLeft");
    await page.keyboard.press("Shift+Home");
    await page.keyboard.press(RUN);
    await expect(cellsOf(page)).toHaveText(["3"]);

    await editorOf(page).fill(ENDLESS_SQL);
    await page.keyboard.press(RUN);
    await expect(page.getByText("Running", { exact: true })).toBeVisible();
    await screenshots(page, "workbench-running");
    await button(page, "Cancel").click();
    await expect(page.getByText("The query was cancelled")).toBeVisible();
  });
});

test("completion quotes, qualifies and hides, among 2,000 tables", async ({ page, serve }) => {
  const database = await createDatabase({
    sql: `CREATE SCHEMA "Sales"; CREATE TABLE "Sales"."Order Book" ("Net Total" int, password text);
      INSERT INTO "Sales"."Order Book" VALUES (7, 'x');
      SELECT format('CREATE VIEW filler_%s AS SELECT 1 AS n', i) FROM generate_series(1, 1999) i \\gexec`,
  });
  const server = await serve({ DATABASE_URL: database.url });
  const names = gate();
  await page.route("**/names*", (route) => names.opened.then(() => route.continue()));
  await open(page, server, "/workbench");
  await editorOf(page).pressSequentially("fill");
  names.open();
  await expect(page.getByRole("option")).toHaveCount(10);
  await expectAccessible(page);
  await screenshots(page, "workbench-offers");
  await editorOf(page).clear();
  await page.getByLabel("Search 2,000 tables").fill("r_1999");
  await expect(page.getByRole("list", { name: "Tables" })).toHaveText("filler_1999");

  await editorOf(page).focus();
  await complete(page, "SELECT  FROM OrderB", "Order Book");
  await page.keyboard.type(" b ");
  await page.keyboard.press("Home");
  for (let i = 0; i < "SELECT ".length; i++) await page.keyboard.press("ArrowRight");
  await offer(page, "b.", "Net Total");
  await expect(page.getByRole("option")).toHaveText([/^Net Total/]);
  await screenshots(page, "workbench-completion");
  await page.getByRole("option").click();
  await expect(editorOf(page)).toHaveText('SELECT b."Net Total" FROM "Sales"."Order Book" b');
  await page.keyboard.press(RUN);
  await expect(cellsOf(page)).toHaveText(["7"]);
  await database.drop();
});
