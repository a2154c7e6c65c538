import type { Page } from "@playwright/test";
import { makeUser } from "../support/accounts.ts";
import { startModel } from "../support/model.ts";
import {
  button,
  expect,
  expectAccessible,
  pick,
  questionBox,
  screenshots,
  show,
  test,
} from "./fixtures.ts";

const PASSWORD = "a long enough password";

async function signInAs(page: Page, name: string, password = PASSWORD): Promise<void> {
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Password").fill(password);
  await button(page, "Sign in").click();
}

test("an editor shares a chat, which a viewer can only read", async ({
  page,
  serve,
  settings,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 40[14]/);
  const model = await startModel();
  const server = await serve({ ...model.env, ...settings });
  await makeUser(server, { name: "author", role: "editor", password: PASSWORD });
  const reader = await makeUser(server, { name: "reader", password: PASSWORD });

  await page.goto(server.url);
  await signInAs(page, "author", "not the password");
  await expect(page.getByRole("alert")).toContainText("name or password is not right");
  await signInAs(page, "author");
  const turn = await show(page, model, "SELECT total FROM orders");
  await expect(button(turn, "Save as verified query")).toBeVisible();
  expect((await reader.get(`/api/chats/${page.url().split("/").at(-1)}`)).status).toBe(404);

  await button(page, "Share").click();
  await page.getByRole("checkbox").click();
  const link = await page.getByRole("textbox", { name: "Link" }).inputValue();
  await expectAccessible(page);
  await screenshots(page, "share");
  await button(page, "Done").click();
  await expect(button(page, "Shared")).toBeVisible();
  await pick(page, /^Account: author/, "Sign out");
  await expect(page.getByLabel("Password")).toBeVisible();

  await page.goto(link);
  await signInAs(page, "reader");
  await expect(turn.getByRole("cell")).toHaveText(["19.90", "100.10"]);
  await expect(page.getByText("shared with you, to read only")).toBeVisible();
  await button(turn, "Show SQL").click();
  await expect(button(turn, "Copy SQL")).toBeVisible();
  await expect(questionBox(page)).toBeHidden();
  await expect(button(page, /^(Edit|Retry|Save as|Share|Good answer|Chat actions)/)).toHaveCount(0);
  await screenshots(page, "shared");
  await model.stop();
});
