import { makeFolder, removeFolder } from "../support/folder.ts";
import { startModel } from "../support/model.ts";
import { createDatabase } from "../support/postgres.ts";
import { button, expect, expectAccessible, pick, screenshots, show, test } from "./fixtures.ts";

const COUNT = "SELECT count(*) FROM orders";

test("a new chat asks the chosen source, and an old one keeps its own", async ({
  page,
  serve,
  databaseUrl,
}) => {
  const [archive, model] = await Promise.all([
    createDatabase({ sql: "CREATE TABLE orders (id int)" }),
    startModel(),
  ]);
  const home = makeFolder({
    "assay.yaml": `sources:\n- name: shop\n  url: ${databaseUrl}\n- name: archive\n  url: ${archive.url}\n`,
  });
  const server = await serve(model.env, home);
  await page.goto(server.signInUrl);
  await expect((await show(page, model, COUNT)).getByRole("cell")).toHaveText(["2"]);
  const shopChat = page.url();

  await pick(page, /^Source: shop/, /^archive/);
  await expect(page.getByText("Ask about archive in plain language")).toBeVisible();
  await expect((await show(page, model, COUNT)).getByRole("cell")).toHaveText(["0"]);

  await page.goto(shopChat);
  await expect(page.getByTitle("The source that this chat asks")).toHaveText("shop");
  const turn = await show(page, model, COUNT);
  await button(turn, "Show SQL").click();
  await button(turn, "Edit SQL").click();
  await turn.getByRole("textbox", { name: "SQL" }).fill("SELECT count(*) + 1 FROM orders");
  await button(turn, "Run").click();
  await expect(turn.getByRole("cell")).toHaveText(["3"]);
  await button(page, /^Source: archive/).click();
  await expectAccessible(page);
  await screenshots(page, "sources");

  await page.goto(`${server.url}/?source=shop`);
  await expect(button(page, /^Source: shop/)).toBeVisible();
  await page.goto(`${server.url}/?source=gone`);
  await expect(page.getByText("This source is not available")).toBeVisible();

  await page.goto("about:blank");
  await server.stop();
  await Promise.all([archive.drop(), model.stop()]);
  removeFolder(home);
});
