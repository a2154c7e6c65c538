import type { Locator, Page } from "@playwright/test";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { ORDERS, writeFiles } from "../support/catalog.ts";
import { chartCall, sqlCall } from "../support/model.ts";
import {
  ask,
  button,
  expect,
  expectAccessible,
  expectAnswered,
  FAN_OUT_SQL,
  gate,
  screenshots,
  show,
  test,
} from "./fixtures.ts";

const STORES =
  "SELECT 'Store ' || n AS store, n * n + 1000 AS sales FROM generate_series(1, 300) n";

function checksOf(turn: Locator): Locator {
  return turn.getByRole("group", { name: "Checks" });
}

function originOf(page: Page, figure: string): Locator {
  return page.getByRole("dialog", { name: `Where ${figure} came from` });
}

test("a figure shows its cell, in a folded step or an earlier answer", async ({ page, model }) => {
  const total = sqlCall("SELECT total FROM orders", "Listing the orders");
  const notes = { assumptions: ["Refunds are included"], caveats: ["Today is not over"] };
  model.enqueue(
    { calls: [sqlCall(STORES, "Sales by store")] },
    { calls: [{ ...total, input: { ...(total.input as object), ...notes } }] },
    { text: "🎉🎉 Store 250 sold **\\$63,500**. The orders total 120.00." },
    { text: "Store 200 sold 41,000." },
  );
  const turn = await ask(page, "How are sales?");
  await expect(checksOf(turn)).toContainText(/High confidence.*figures found in the results/);
  await expect(checksOf(turn).getByRole("definition")).toHaveText([
    "Refunds are included",
    "Today is not over",
  ]);

  await button(turn, "$63,500").press("Enter");
  const origin = originOf(page, "$63,500");
  await expect(origin).toContainText(/was found in the results.*A cell.*Sales by store/);
  await expect(origin.getByRole("mark")).toHaveText("63500");
  await expect(origin.getByRole("mark")).toBeInViewport({ ratio: 1 });
  await expectAccessible(page);
  await page.keyboard.press("Tab");
  await expect(button(origin, "Close")).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(button(turn, "$63,500")).toBeFocused();

  await button(turn, "120.00").click();
  await expect(originOf(page, "120.00")).toContainText("The total of total");
  await expect(originOf(page, "120.00").getByRole("mark")).toHaveText(["19.90", "100.10"]);

  const next = await ask(page, "And the other one?");
  await button(next, "41,000").click();
  await expect(originOf(page, "41,000").getByRole("mark")).toHaveText("41000");
});

test("a draft gives way to its correction, and what is still wrong stands out", async ({
  page,
  model,
}) => {
  const rest = gate();
  model.enqueue(
    { calls: [sqlCall("VALUES ('Lyon', 4512), ('Porto', 3377)")] },
    { text: "Lyon sold 9,999." },
    {
      text: ["By city:\n\n", "| City | Sales |\n|---|--:|\n| Lyon | 4,512 |\n| Porto | 3,737 |"],
      pauseUntil: rest.opened,
    },
  );
  const turn = await ask(page, "Sales by city?");
  await expect(turn).toContainText(/being rewritten.*By city/);
  await expect(turn).not.toContainText("9,999");
  rest.open();

  const wrong = button(turn.getByRole("cell"), "3,737, not found in the results");
  for (const reload of [false, true]) {
    if (reload) await page.reload();
    await expect(wrong).toBeVisible();
    await expect(button(turn, "4,512")).toBeVisible();
    await expect(checksOf(turn)).toContainText(/Low confidence.*1 of 2 figures not found.*3,?377/);
    await expect(turn).not.toContainText(/9,999|rewritten|Save as/);
  }
  await wrong.click();
  await expect(originOf(page, "3,737").getByRole("mark")).toHaveText("3377");
  await screenshots(page, "figure");
  await page.emulateMedia({ colorScheme: "dark" });
  await expectAccessible(page);
});

test("a warning is put in plain words, with its details folded", async ({ page, model }) => {
  const checks = checksOf(await show(page, model, FAN_OUT_SQL));
  await expect(checks).toContainText(/Low confidence.*1 warning/);
  await button(checks, /^A join repeats rows/).click();
  await expect(checks).toContainText("the join to items");
});

test("look-ups show what they found, and a question back offers its choices", async ({
  page,
  model,
}) => {
  const choices = ["Before tax", "After tax"];
  model.enqueue(
    {
      calls: [
        { name: "searchCatalog", input: { query: "orders" } },
        { name: "findValues", input: { table: "orders", column: "total", text: "19.9" } },
      ],
    },
    { calls: [{ name: "askUser", input: { question: "Which revenue?", choices } }] },
    { text: "The data cannot tell." },
  );
  const turn = await ask(page, "Revenue?");
  const offered = turn.getByRole("list", { name: "Choices" });
  await expect(offered.getByRole("button")).toHaveText(choices);
  await expect(checksOf(turn)).toBeHidden();

  await button(turn, "3 steps").click();
  for (const step of ["Searching the catalog", "Looking up a value", "Asking you"])
    await button(turn, step).click();
  await expect(turn.getByRole("list", { name: "Steps" })).toContainText(
    /match “orders”:public\.orders.*close to “19\.9”:19\.90 \(1 row\).*Which revenue\?Before tax/,
  );

  await button(offered, "After tax").click();
  await expect(checksOf(page.getByRole("article").nth(1))).toHaveText("Not based on a query");
  expect(model.requests[2].question).toContain("After tax");
  await expect(offered).toBeHidden();
});

test.describe("with a catalog folder", () => {
  test.use({ catalogFiles: { "tables/orders.yaml": ORDERS } });

  test("a good answer is saved as a verified query", async ({
    page,
    model,
    settings,
    expectedErrors,
  }) => {
    expectedErrors.push(/status of 409/);
    const sql = "SELECT sum(total) AS revenue FROM orders";
    const chart = chartCall({ chartType: "metric", title: "Revenue", y: ["revenue"] });
    const script = [{ calls: [sqlCall(sql), chart] }, { text: "It is 120.00." }];
    model.enqueue(...script, ...script);
    const turn = await ask(page, "And in all?");
    await button(turn, "Save as verified query").click();
    const dialog = page.getByRole("dialog", { name: "Save as verified query" });
    await expect(dialog).toContainText(sql);
    await expectAccessible(page);

    const taken = { question: "And in all?", sql: "SELECT 1" };
    await page.request.post(new URL("/api/catalog/queries", page.url()).href, {
      data: taken,
      headers: { origin: new URL(page.url()).origin },
    });
    await button(dialog, "Save").click();
    await expect(dialog.getByRole("alert")).toContainText("already verified");
    await dialog.getByRole("textbox").fill("What is the revenue?");
    await button(dialog, "Save").click();
    const path = "queries/what-is-the-revenue.yaml";
    await expect(turn).toContainText(`Saved as ${path}`);
    expect(readFileSync(join(settings.ASSAY_CATALOG!, path), "utf8")).toContain("metric");

    await page.getByRole("link", { name: "New chat" }).click();
    await button(page, "What is the revenue?").click();
    const again = page.getByRole("article");
    await expectAnswered(again);
    await expect(checksOf(again)).toContainText("Verified query");
    await expect(button(again, "Save as verified query")).toBeHidden();
  });

  test("a broken file is named, until it is mended", async ({ page, model, settings }) => {
    const folder = settings.ASSAY_CATALOG!;
    const notice = button(page, /^The catalog has 1 problem/);
    writeFiles(folder, { "queries/broken.yaml": "question: Why?\nsql: [" });
    const status = new URL("/api/status", page.url()).href;
    await expect.poll(async () => (await page.request.get(status)).text()).toContain("broken");
    await page.reload();
    await notice.click();
    await expect(page.getByRole("list", { name: "Catalog problems" })).toHaveText(
      /^queries\/broken\.yaml, line \d: \S+/,
    );
    await show(page, model, "SELECT total FROM orders");

    rmSync(join(folder, "queries/broken.yaml"));
    await expect(notice).toBeHidden();
  });
});
