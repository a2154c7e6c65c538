import type { Page } from "@playwright/test";
import type { Server } from "../support/assay.ts";
import {
  ask,
  button,
  expect,
  expectAccessible,
  expectAnswered,
  pick,
  questionBox,
  screenshots,
  show,
  test,
} from "./fixtures.ts";

const FIRST_LOAD_BUDGET = 200_000;

async function expectWithinBudget(page: Page): Promise<void> {
  const sizes = await page.evaluate(() =>
    (performance.getEntriesByType("resource") as PerformanceResourceTiming[])
      .filter(({ name }) => name.endsWith(".js"))
      .map(({ encodedBodySize }) => encodedBodySize),
  );
  expect(sizes).not.toContain(0);
  const bytes = sizes.reduce((sum, size) => sum + size);
  expect(bytes).toBeLessThanOrEqual(FIRST_LOAD_BUDGET);
}

async function pickMonthlyRevenue(page: Page, server: Server) {
  await page.goto(server.signInUrl);
  await button(page, /^Show \d+ more questions?$/).click();
  await page
    .getByRole("list", { name: "Suggested questions" })
    .getByRole("button", { name: /revenue by month/i })
    .first()
    .click();
  const turn = page.getByRole("article");
  await expect(turn.getByRole("figure").getByRole("application")).toBeVisible();
  return turn;
}

test("the first screen is accessible and within the budget for script", async ({ page, serve }) => {
  await page.goto((await serve()).signInUrl);
  await expect(
    page.getByRole("list", { name: "Suggested questions" }).getByRole("button"),
  ).toHaveCount(6);
  await expect(page.getByText("No model is connected")).toBeVisible();
  await expect(questionBox(page)).toBeFocused();

  await expectWithinBudget(page);
  await expectAccessible(page);
  await screenshots(page, "welcome");
});

test("a chat that is opened directly is within the budget too", async ({ page, model }) => {
  await show(page, model, "SELECT total FROM orders");
  await page.reload();
  await expect(page.getByText("Here it is.")).toBeVisible();
  await expect(page.getByRole("cell")).toHaveText(["19.90", "100.10"]);
  await expectWithinBudget(page);
});

test("a suggested question leads to a verified chart, its rows and its SQL", async ({
  page,
  context,
  serve,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const server = await serve();
  const turn = await pickMonthlyRevenue(page, server);
  await expect(turn.getByText("Verified query", { exact: true })).toBeVisible();
  await expect(turn.getByText("Times in UTC")).toBeVisible();
  await screenshots(page, "demo-answer");
  await expect(page).toHaveURL(/\/chat\/\w+$/);
  await expect(questionBox(page)).toBeFocused();

  await button(turn, "Show SQL").click();
  await button(turn, "Copy SQL").click();
  await expect(turn.getByText("Copied")).toBeVisible();
  const sql = await page.evaluate(() => navigator.clipboard.readText());
  const { body } = await server.post("/api/sql", { sql });
  await expect(turn.getByRole("row").nth(1).getByRole("cell")).toHaveText(body.rows[0]);
  await expectAccessible(page);

  await pick(page, /^Account/, "Switch theme");
  await page.reload();
  await expect(turn.getByRole("application")).toBeVisible();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
  await expectAccessible(page);
});

test("a question that matches nothing gets the nearest verified ones", async ({ page, serve }) => {
  await page.goto((await serve()).signInUrl);
  const turn = await ask(page, "Why did revenue dip on my birthday?");
  const suggestion = turn
    .getByRole("list", { name: "Suggested questions" })
    .getByRole("button")
    .first();
  const question = await suggestion.innerText();
  await expect(turn.getByText("Verified query", { exact: true })).toBeHidden();
  await suggestion.click();

  const next = page.getByRole("article").nth(1);
  await expectAnswered(next);
  await expect(next.getByRole("heading", { level: 2 })).toHaveText(question);
  await expect(next.getByRole("table")).toBeVisible();
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 375, height: 700 }, isMobile: true, hasTouch: true });

  test("the answer fits, and the history is in a drawer", async ({ page, serve }) => {
    const turn = await pickMonthlyRevenue(page, await serve());
    await expectAnswered(turn);
    await expect(turn.getByRole("heading", { level: 2 })).toBeInViewport();
    const { x, width } = (await turn.getByRole("application").boundingBox())!;
    expect(x + width).toBeLessThanOrEqual(375);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);

    await page.getByRole("link", { name: "New chat" }).tap();
    await expect(turn).toBeHidden();
    await button(page, "Menu").tap();
    await screenshots(page, "drawer");
    await page.getByRole("navigation", { name: "Chats" }).getByRole("link").tap();
    await expect(page.getByRole("dialog")).toBeHidden();
    await expectAnswered(turn);
    await expectAccessible(page);
  });
});
