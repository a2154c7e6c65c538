/** What the tests of administration share. */
import type { Locator, Page } from "@playwright/test";
import type { Server } from "../support/assay.ts";
import { button, expect } from "./fixtures.ts";

export const MARKUP = '<img src="x" onerror="alert(1)"><b>bold</b>';

/** Signs the browser in with a token, the server's own or a user's, and opens a view. */
export async function open(page: Page, { url, token }: Server, path: string): Promise<void> {
  await expect(await page.request.post(`${url}/api/signin`, { data: { token } })).toBeOK();
  await page.goto(url + path);
}

export function link(scope: Page | Locator, name: string | RegExp): Locator {
  return scope.getByRole("link", { name, exact: true });
}

export function item(page: Page, name: string): Locator {
  return page.getByRole("listitem", { name, exact: true });
}

/** Fills fields of the open dialog, by their labels. */
export async function fill(page: Page, fields: Record<string, string>): Promise<void> {
  for (const [label, value] of Object.entries(fields))
    await page.getByRole("dialog").getByLabel(label, { exact: true }).fill(value);
}

/** Presses a button of the open dialog, and waits until the dialog has gone. */
export async function confirm(page: Page, action: string): Promise<void> {
  const press = button(page.getByRole("dialog"), action);
  await press.click();
  await expect(press).toBeHidden();
}

/** Presses a button of the open dialog, which stays and says why. */
export async function expectRefusal(
  page: Page,
  action: string,
  why: string | RegExp,
): Promise<void> {
  const dialog = page.getByRole("dialog");
  await button(dialog, action).click();
  await expect(dialog.getByRole("alert")).toContainText(why);
}
