/** Editing the catalog's files. */
import type { Locator, Page } from "@playwright/test";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Server } from "../support/assay.ts";
import { createDatabase } from "../support/postgres.ts";
import { open } from "./administration.ts";
import { button, expect, expectAccessible, pick, screenshots, test } from "./fixtures.ts";

const PATH = "tables/orders.yaml";
const ORDERS = "name: orders\ndescription: Sales\ncolumns:\n  - name: id\n  - name: total\n";
const windows = (text: string): string => `\uFEFF${text.replaceAll("\n", "\r\n")}`;

test.use({ catalogFiles: { [PATH]: windows(ORDERS) } });

const editor = (page: Page): Locator => page.getByRole("textbox", { name: "File text" });
const problems = (page: Page): Locator => page.getByRole("status", { name: "Problems" });

function edit(page: Page, server: Server, path = PATH): Promise<void> {
  return open(page, server, `/catalog/files/${path}`);
}

/** Types at the end of the line that holds the text. */
async function append(page: Page, line: string, text: string): Promise<void> {
  await editor(page).getByText(line).first().click();
  await page.keyboard.press("End");
  await page.keyboard.insertText(text);
}

async function save(page: Page): Promise<void> {
  await button(page, "Review and save").click();
  await button(page, "Save").click();
}

test("a file is checked as it is typed, kept on leaving, reviewed, and saved as it was", async ({
  page,
  serve,
  settings,
  expectedErrors,
}) => {
  const at = (path: string): string => join(settings.ASSAY_CATALOG!, path);
  expectedErrors.push(/status of (404|422)/);
  await edit(page, await serve(settings));

  await append(page, "total", "\n    hidden: maybe");
  await expect(problems(page)).toContainText("Line 6");
  await expect(page.locator(".cm-lintRange-error")).toBeVisible();
  await screenshots(page, "catalog-editor");
  await page.keyboard.press("ControlOrMeta+s");
  await expect(page.getByRole("textbox", { name: "Changes" })).toBeVisible();
  await button(page, "Save").click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("hidden");
  await button(page, "Cancel").click();
  await editor(page).fill(`${ORDERS.replace("Sales", "Checkouts")}    hidden: true\n`);
  await expect(problems(page)).toHaveText("No problems");

  await page.getByRole("link", { name: "New chat" }).click();
  await expect(page.getByText(`You have not saved ${PATH}`)).toBeVisible();
  const asked = page.waitForEvent("dialog");
  await page.evaluate(() => void setTimeout(() => location.reload()));
  expect((await asked).type()).toBe("beforeunload");
  await (await asked).dismiss();
  await page.goBack();

  await button(page, "Review and save").click();
  await expect(page.locator(".cm-deletedChunk").first()).toHaveText("description: Sales");
  await expectAccessible(page);
  await screenshots(page, "catalog-review");
  await button(page, "Save").click();
  await expect(page.getByText(`Saved ${PATH}`)).toBeVisible();
  expect(readFileSync(at(PATH), "utf8")).toBe(
    windows(`${ORDERS.replace("Sales", "Checkouts")}    hidden: true\n`),
  );

  await button(page, "New file").click();
  await page.getByLabel("Kind").selectOption("Notes");
  await button(page, "Create").click();
  await expect(page.getByText("New, unsaved")).toBeVisible();
  await editor(page).fill("# Notes");
  await save(page);
  await expect(page.getByText("Saved notes.md")).toBeVisible();
  expect(readFileSync(at("notes.md"), "utf8")).toBe("# Notes");
  await pick(page, "File actions", "Delete file");
  await button(page, "Delete").click();
  await expect(page.getByRole("treeitem", { name: "notes.md" })).toBeHidden();
  expect(existsSync(at("notes.md"))).toBe(false);
});

test("a stale save is merged with the newer file", async ({
  page,
  serve,
  settings,
  expectedErrors,
}) => {
  const file = join(settings.ASSAY_CATALOG!, PATH);
  expectedErrors.push(/status of 412/);
  await edit(page, await serve(settings));
  await append(page, "Sales", " of mine");
  await append(page, "total", "\n    type: numeric");
  writeFileSync(file, ORDERS.replace("Sales", "Theirs").replace("columns", "type: table\ncolumns"));
  await save(page);

  await expect(page.getByText("This file was changed while you were editing it")).toBeVisible();
  await expect(button(page, "Merge")).toBeDisabled();
  await page.getByRole("radio", { name: /The saved file.*Theirs/ }).check();
  await expect(page.getByRole("radio", { name: /Your text.*Sales of mine/ })).toBeVisible();
  await expectAccessible(page);
  await screenshots(page, "catalog-stale");
  await button(page, "Merge").click();
  await save(page);

  await expect(page.getByText(`Saved ${PATH}`)).toBeVisible();
  expect(readFileSync(file, "utf8")).toBe(
    "name: orders\ndescription: Theirs\ntype: table\ncolumns:\n  - name: id\n  - name: total\n    type: numeric\n",
  );
});

test("a file that is deleted while it is being edited can be saved again", async ({
  page,
  serve,
  settings,
  expectedErrors,
}) => {
  const file = join(settings.ASSAY_CATALOG!, "notes.md");
  expectedErrors.push(/status of (404|412)/);
  writeFileSync(file, "Notes");
  await edit(page, await serve(settings), "notes.md");
  await append(page, "Notes", " of mine");
  rmSync(file);
  await save(page);

  await expect(page.getByText("This file was deleted while you were editing it")).toBeVisible();
  await screenshots(page, "catalog-deleted");
  await button(page, "Keep my text").click();
  await save(page);
  await expect(page.getByText("Saved notes.md")).toBeVisible();
  expect(readFileSync(file, "utf8")).toBe("Notes of mine");
});

test("a stored edit is exported, merged with a newer deployed file, and discarded", async ({
  page,
  serve,
  settings,
  expectedErrors,
}) => {
  const store = await createDatabase();
  const server = await serve({ ...settings, ASSAY_STORE: store.url });
  const notice = page.getByRole("note", { name: "Stored edits" });
  async function deploy(text: string): Promise<void> {
    writeFileSync(join(settings.ASSAY_CATALOG!, PATH), text);
    await expect
      .poll(async () => (await server.get("/api/catalog/files")).body.edits[0].conflict)
      .toBe(true);
  }
  expectedErrors.push(/status of (404|409)/);
  await edit(page, server);
  await append(page, "total", "\n    hidden: true");
  await save(page);
  await expect(notice).toContainText("1 edit in Assay’s store");
  const download = page.waitForEvent("download");
  await button(page, "Export for git").click();
  expect(readFileSync(await (await download).path(), "utf8")).toContain("hidden: true");

  await append(page, "hidden", "\n    type: numeric");
  await deploy(ORDERS.replace("Sales", "Newer"));
  await save(page);
  await expect(notice).toContainText("1 in conflict");
  await page.getByRole("radio", { name: /The deployed file.*Newer/ }).check();
  await page.getByRole("radio", { name: /The stored edit.*hidden: true.*numeric/ }).check();
  await notice.getByRole("button", { expanded: false }).click();
  await screenshots(page, "catalog-overtaken");
  await button(page, "Merge").click();
  await save(page);
  await expect(notice).toHaveText(/folder(?!; 1 in conflict)/);
  await expect(button(page, "Review and save")).toBeDisabled();
  expect(await (await server.fetch(`/api/catalog/files/${PATH}`)).text()).toBe(
    `${ORDERS.replace("Sales", "Newer")}    hidden: true\n    type: numeric\n`,
  );

  await deploy(ORDERS.replace("Sales", "Newest"));
  await page.reload();
  await button(page, "Discard the edit").click();
  await button(page, "Discard").click();
  await expect(editor(page)).toContainText("Newest");
  await expect(notice).toBeHidden();
  await page.goto("about:blank");
  await server.stop();
  await store.drop();
});
