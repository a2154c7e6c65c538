/** Browsing the catalog: the tree, a table's page and the map. */
import type { Locator, Page } from "@playwright/test";
import { makeUser } from "../support/accounts.ts";
import { hubFiles } from "../support/catalog-screens.ts";
import { makeFolder, removeFolder } from "../support/folder.ts";
import { open } from "./administration.ts";
import { button, expect, expectAccessible, gate, questionBox } from "./fixtures.ts";
import { screenshots, test } from "./fixtures.ts";

const link = (page: Page, name: string | RegExp): Locator =>
  page.getByRole("main").getByRole("link", { name, exact: true });
const item = (page: Page, name: string): Locator =>
  page.getByRole("treeitem", { name, exact: true });
const heading = (page: Page): Locator => page.getByRole("heading", { level: 1 });

test("an editor searches the demo, reads a table, samples it and asks about it", async ({
  page,
  serve,
}) => {
  await page.goto((await serve()).signInUrl);
  await page.getByRole("link", { name: "Catalog" }).click();
  await expect(item(page, "orders")).toBeVisible();
  await screenshots(page, "catalog-home");

  await page.keyboard.press("/");
  await page.keyboard.type("orders status");
  await expect(page.getByRole("treeitem")).toHaveText(["orders", "status"]);
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await expect(page).toHaveURL(/\/catalog\/tables\/.*orders\?column=status$/);
  await expect(page.locator("td [aria-current=true]")).toHaveText("status");
  await expect(link(page, "Query")).toHaveAttribute("href", /^\/workbench\?table=.*orders$/);
  await expectAccessible(page);
  await screenshots(page, "catalog-table");

  await link(page, "Sample").click();
  await expect(page.getByText("20 rows")).toBeVisible();
  await screenshots(page, "catalog-sample");
  await page.getByLabel("Parts of the table").getByText("Drift").click();
  await expect(page.getByText("No drift found")).toBeVisible();
  await link(page, /^Joins \(/).click();
  await screenshots(page, "catalog-joins");
  await link(page, "customers").click();
  await expect(heading(page)).toHaveText("customers");

  await link(page, "Schema map").click();
  await expect(page.getByText("All 11 tables")).toBeVisible();
  await link(page, "orders").hover();
  await expect(page.getByText("customer_id = id")).toBeVisible();
  await screenshots(page, "catalog-map");
  await link(page, "orders").click();
  await link(page, "Ask about this").click();
  await expect(questionBox(page)).toBeFocused();
  await page.keyboard.type("how many?");
  await expect(questionBox(page)).toHaveValue(/^About .*orders: how many\?$/);
});

test("markup stays text, drift leads to its line, and a viewer only browses", async ({
  page,
  serve,
  databaseUrl,
}) => {
  const markup = "<img src=x onerror=alert(1)>";
  const folder = makeFolder({
    "tables/odd.yaml": `name: "${markup}/%"\ndescription: "${markup}"\ncolumns:
  - {name: "${markup}", foreign_key: {table: orders, column: id}, enum_values: ["${markup}"]}\n`,
    "tables/orders.yaml":
      "name: orders\ncolumns:\n  - name: id\n  - name: gone\n  - {name: total, hidden: true}\n",
    [`${markup}.md`]: markup,
  });
  const server = await serve({ DATABASE_URL: databaseUrl, ASSAY_CATALOG: folder });
  const images = page.locator("img[src=x]");
  await open(page, server, "/catalog/drift");
  await expect(page.getByLabel("Findings")).toContainText(markup);
  await expect(images).toHaveCount(0);
  await screenshots(page, "catalog-drift");
  await link(page, "tables/orders.yaml:4").click();
  await expect(page.getByRole("textbox", { name: "File text" })).toBeFocused();
  await page.keyboard.type("#");
  await expect(page.getByText("#  - name: gone")).toBeVisible();
  await page.keyboard.press("Backspace");
  await item(page, `${markup}.md`).click();
  await expect(page.getByRole("textbox", { name: "File text" })).toHaveText(markup);

  await page.goto("about:blank");
  await page.context().clearCookies();
  await page.setExtraHTTPHeaders((await makeUser(server)).headers);
  await page.goto(`${server.url}/catalog/map`);
  await link(page, `${markup}/%`).hover();
  await expect(page.getByText(`${markup} = id`)).toBeVisible();
  await expect(images).toHaveCount(0);
  await link(page, `${markup}/%`).click();
  await expect(heading(page)).toHaveText(`${markup}/%`);
  await expect(page.getByText(markup, { exact: true })).toHaveCount(3);
  await expect(images).toHaveCount(0);
  await item(page, "orders").click();
  await expect(link(page, "Columns (2)")).toBeVisible();
  await expect(page.getByRole("main")).not.toContainText(/total|Edit|Query|Sample|Drift|\.md/);
  removeFolder(folder);
});

test("with 2,000 tables the tree draws few, and the map grows from a hub", async ({
  page,
  serve,
  databaseUrl,
  expectedErrors,
}) => {
  const folder = makeFolder(hubFiles(2000));
  const server = await serve({ DATABASE_URL: databaseUrl, ASSAY_CATALOG: folder });
  const reply = gate();
  expectedErrors.push(/ERR_FAILED/);
  await page.route("**/api/catalog/tables*", (route) => reply.opened.then(() => route.abort()));
  await page.goto(server.signInUrl);
  await page.getByRole("link", { name: "Catalog" }).click();
  await expect(page.getByRole("navigation").getByLabel("Loading")).toBeVisible();
  await screenshots(page, "catalog-loading");
  reply.open();
  await expect(page.getByRole("alert")).toContainText("The catalog could not be loaded");
  await screenshots(page, "catalog-failed");
  await page.unrouteAll();
  await button(page, "Try again").click();

  await page.getByRole("tree").press("End");
  await expect(item(page, "s999")).toBeVisible();
  expect(await page.getByRole("treeitem").count()).toBeLessThan(60);

  await link(page, "Schema map").click();
  await expect(page.getByText("13 of 2,002 tables, around hub")).toBeVisible();
  await expectAccessible(page);
  await button(page, /^\+1: /).click();
  await expect(link(page, "leaf")).toBeInViewport();
  await button(page, "Fit all").click();
  await button(page, /^\+1988: /).click();
  await expect(page.getByText("26 of 2,002 tables")).toBeVisible();
  await expect(page.locator(".map-table")).toHaveCount(26);
  await screenshots(page, "catalog-hub");
  await link(page, "Step back").click();
  await expect(page.getByText("14 of 2,002 tables")).toBeVisible();

  const search = page.getByRole("searchbox", { name: "Search the catalog" });
  await search.fill("nowhere");
  await expect(page.getByText("Nothing matches “nowhere”")).toBeVisible();
  await search.fill("s77");
  await search.press("Enter");
  await expect(page.getByText("2 of 2,002 tables, around s77.")).toBeVisible();
  removeFolder(folder);
});

test.describe(() => {
  test.use({ catalogFiles: { "tables/orders.yaml": "name: orders\nhidden: true\n" } });

  test("a catalog that shows no table says so", async ({ page, serve, settings }) => {
    await open(page, await makeUser(await serve(settings)), "/catalog");
    await expect(page.getByText("No tables to show")).toBeVisible();
    await screenshots(page, "catalog-empty");
    await link(page, "Schema map").click();
    await expect(heading(page)).toHaveText("Schema map");
    await expect(page.getByText("No tables to show")).toBeVisible();
  });
});
