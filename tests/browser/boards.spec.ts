import type { Locator, Page } from "@playwright/test";
import { makeUser } from "../support/accounts.ts";
import { open } from "./administration.ts";
import {
  ask,
  button,
  expect,
  expectAccessible,
  expectAnswered,
  gate,
  pick,
  screenshots,
  test,
} from "./fixtures.ts";

const tileOf = (page: Page, name: string): Locator =>
  page.getByRole("region", { name, exact: true });

test("a viewer pins a chart as they have set it up", async ({ page, serve }) => {
  const server = await serve();
  const viewer = await makeUser(server);
  await open(page, viewer, "/boards");
  await expect(page.getByText("No boards yet")).toBeVisible();
  await screenshots(page, "boards-empty");

  await page.getByRole("link", { name: "Ask a question" }).click();
  const [question] = (await viewer.get("/api/suggestions")).body.questions;
  const turn = await ask(page, question);
  await expectAnswered(turn);
  await button(turn, "Chart").click();
  await button(turn, "Area").click();
  await pick(turn, "Result actions", "Pin to a board");
  await page.getByLabel("Title").fill("<i>Revenue</i>");
  await page.getByLabel("Name of the new board").fill("Weekly");
  await screenshots(page, "boards-pin");
  await button(page, "Pin").click();
  await expect(page.getByText("Pinned to “Weekly”")).toBeVisible();

  await page.getByRole("link", { name: "Boards" }).click();
  await expect(page.getByRole("link", { name: /Weekly/ })).toContainText("1 tile");
  await expectAccessible(page);
  await screenshots(page, "boards-list");
  await page.getByRole("link", { name: /Weekly/ }).click();
  const tile = tileOf(page, "<i>Revenue</i>");
  await expect(tile.getByRole("figure", { name: /area chart/ })).toBeVisible();
  await button(tile, "Tile actions").click();
  await expect(tile.getByRole("menuitem")).toHaveText(["Refresh", "Change title", "Unpin"]);
});

test("a board is filled, arranged and deleted", async ({ page, serve, expectedErrors }) => {
  expectedErrors.push(/status of 4(22|04)/);
  const server = await serve();
  for (const tile of [
    {
      title: "Channels",
      sql: "SELECT channel, count(*) AS orders FROM orders GROUP BY 1",
      chart: { chartType: "bar", x: "channel", y: ["orders"] },
    },
    { title: "Broken", sql: "SELECT gone FROM orders" },
    { title: "Products", sql: "SELECT name, price FROM products" },
  ])
    await server.post("/api/tiles", { boardName: "Shop", ...tile });
  await page.goto(server.signInUrl);
  await page.goto(`${server.url}/workbench?table=orders`);
  await expect(page.getByRole("textbox", { name: "SQL" })).toBeVisible();
  await button(page, "Count rows").click();
  await pick(page, "Result actions", "Pin to a board");
  await page.getByLabel("Title").fill("Orders");
  await expect(page.getByLabel("Board", { exact: true })).toContainText("Shop");
  await button(page, "Pin").click();
  await expect(page.getByRole("dialog")).toBeHidden();

  const held = gate();
  await page.route("**/run", (route) => held.opened.then(() => route.continue()));
  await page.getByRole("link", { name: "Boards" }).click();
  await page.getByRole("link", { name: /^Shop/ }).click();
  const titles = page.getByRole("main").getByRole("heading", { level: 2 });
  await expect(titles).toHaveText(["Channels", "Broken", "Products", "Orders"]);
  await screenshots(page, "board-loading");
  held.open();
  await expect(tileOf(page, "Broken").getByRole("alert")).toContainText("gone");
  await expect(tileOf(page, "Orders").getByRole("definition")).toHaveText(/\d/);
  await expect(tileOf(page, "Channels").getByText("marketplace")).toBeVisible();
  await expectAccessible(page);
  await screenshots(page, "board");

  const ranAt = tileOf(page, "Products").getByRole("time");
  const before = await ranAt.getAttribute("datetime");
  await button(page, "Refresh").click();
  await expect(ranAt).not.toHaveAttribute("datetime", before!);

  await titles.last().dragTo(titles.first());
  await pick(tileOf(page, "Channels"), "Tile actions", "Move later");
  await expect(titles).toHaveText(["Orders", "Broken", "Channels", "Products"]);
  await button(tileOf(page, "Channels"), "Chart").click();
  await button(page, "Pie").click();
  await pick(tileOf(page, "Products"), "Tile actions", "Change title");
  await page.getByRole("textbox", { name: "Title" }).fill("Prices");
  await button(page, "Save").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await pick(tileOf(page, "Broken"), "Tile actions", "Unpin");
  await button(page, "Unpin").click();
  await expect(titles).toHaveCount(3);
  await pick(page, "Actions for “Shop”", "Rename");
  await page.getByRole("textbox", { name: "Name" }).fill("Store");
  await button(page, "Rename").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Store");
  await page.reload();
  await expect(titles).toHaveText(["Orders", "Channels", "Prices"]);
  await expect(page.getByRole("figure", { name: "Channels, pie chart" })).toBeVisible();

  await pick(page, "Actions for “Store”", "Delete");
  await button(page, "Delete").click();
  await expect(page.getByText("No boards yet")).toBeVisible();
  await page.goBack();
  await expect(page.getByText("There is no such board")).toBeVisible();
});
