import {
  ask,
  button,
  expect,
  expectAccessible,
  pick,
  questionBox,
  screenshots,
  test,
} from "./fixtures.ts";

test.beforeEach(({ expectedErrors }) => void expectedErrors.push(/status of 401/));

test("a stale link and a wrong token are explained, and the right token signs in", async ({
  page,
  serve,
}) => {
  const server = await serve();
  await page.goto(`${server.url}/signin?token=stale`);
  await expect(page.getByRole("alert")).toContainText("link is not valid");
  await expectAccessible(page);
  await screenshots(page, "sign-in");

  await page.getByLabel("Access token").fill("wrong");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("token is not right");

  await page.getByLabel("Access token").fill(` ${server.token} `);
  await page.keyboard.press("Enter");
  await expect(questionBox(page)).toBeVisible();
  await expect(page).toHaveURL(`${server.url}/`);

  await pick(page, /^Account/, "Sign out");
  await expect(page.getByLabel("Access token")).toBeVisible();
});

test("a sign-in that lapses leads back to the sign-in screen", async ({ page, context, serve }) => {
  await page.goto((await serve()).signInUrl);
  await expect(page.getByText("Your chats will be listed here.")).toBeVisible();
  await expect(button(page, /more questions/)).toBeVisible();
  await context.clearCookies();
  await ask(page, "Anyone there?");
  await expect(page.getByLabel("Password")).toBeVisible();
});
