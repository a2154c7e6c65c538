import { sqlCall, startModel } from "../support/model.ts";
import { hasPublicSchema, loadPublicSchema, PUBLIC_SCHEMAS } from "../support/public-schemas.ts";
import {
  ask,
  button,
  expect,
  expectAccessible,
  expectAnswered,
  gate,
  questionBox,
  screenshots,
  test,
} from "./fixtures.ts";

test("the palette runs commands and finds chats, and keys do the rest", async ({ page, model }) => {
  model.enqueue({ text: "Red." });
  const turn = await ask(page, "Apples?");
  await expectAnswered(turn);

  await page.keyboard.press("Escape");
  await page.keyboard.press("?");
  await expect(page.getByRole("dialog", { name: "Keyboard shortcuts" })).toContainText("New chat");
  await screenshots(page, "shortcuts");
  await page.keyboard.press("Escape");
  await page.keyboard.press("/");
  await expect(questionBox(page)).toBeFocused();
  await page.keyboard.type("c?");
  await expect(questionBox(page)).toHaveValue("c?");
  await page.keyboard.press("Escape");
  await page.keyboard.press("c");
  await expect(turn).toBeHidden();

  await page.keyboard.press("ControlOrMeta+k");
  await expect(page.getByRole("option").last()).toHaveText("Apples?");
  await expectAccessible(page);
  await screenshots(page, "palette");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Enter");
  await expectAnswered(turn);

  await button(page, "Search and commands").click();
  await page.keyboard.type("theme\n");
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});

test("a chat that is slow or fails to load says so, as does a wrong address", async ({
  page,
  model,
  expectedErrors,
}) => {
  expectedErrors.push(/ERR_FAILED/);
  model.enqueue({ text: "Red." });
  const turn = await ask(page, "Apples?");
  await expectAnswered(turn);
  const reply = gate();
  await page.route("**/api/chats/*", (route) => reply.opened.then(() => route.abort()), {
    times: 1,
  });
  await page.reload();
  await expect(page.locator(".chat").getByRole("img", { name: "Loading" })).toBeVisible();
  await screenshots(page, "loading");
  reply.open();
  await button(page.getByRole("alert"), "Try again").click();
  await expectAnswered(turn);

  await page.goto(new URL("/chat/a/b", page.url()).href);
  await expect(page.getByText("There is no page at this address")).toBeVisible();
});

for (const name of PUBLIC_SCHEMAS) {
  test(`the long names of ${name} fit the page`, async ({ page, serve }) => {
    test.skip(!hasPublicSchema(name), `../shared/data/${name} is missing`);
    const [database, model] = await Promise.all([loadPublicSchema(name), startModel()]);
    const server = await serve({ ...model.env, DATABASE_URL: database.url });
    await page.goto(server.signInUrl);
    await expect(page.getByRole("list", { name: "Connections" })).toContainText(
      /\d+ tables, \d+ views/,
    );
    await screenshots(page, `${name}-welcome`);

    const table = name === "musicbrainz" ? "musicbrainz.artist" : "sales.salesorderheader";
    model.enqueue(
      {
        calls: [
          { name: "searchCatalog", input: { query: "type" } },
          sqlCall(`SELECT * FROM ${table}`),
        ],
      },
      { text: "The table is empty." },
    );
    const turn = await ask(page, "What is in it?");
    await expectAnswered(turn);
    await button(turn, "2 steps").click();
    await button(turn, "Searching the catalog").click();
    await screenshots(page, `${name}-answer`);
    await page.setViewportSize({ width: 375, height: 700 });
    expect(
      await page.locator(".transcript").evaluate(({ scrollWidth }) => scrollWidth),
    ).toBeLessThanOrEqual(375);

    await page.goto("about:blank");
    await server.stop();
    await Promise.all([database.drop(), model.stop()]);
  });
}
