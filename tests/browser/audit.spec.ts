import { readFile } from "node:fs/promises";
import { makeUser } from "../support/accounts.ts";
import { startModel } from "../support/model.ts";
import { confirm, link, MARKUP, open } from "./administration.ts";
import { button, expect, expectAccessible, gate, screenshots, test } from "./fixtures.ts";

test("the audit log is filtered, paged, opened and exported, all from its address", async ({
  page,
  serve,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 400/);
  const server = await serve();
  const eve = await makeUser(server, { name: "eve", role: "editor" });
  const sql = `SELECT '${MARKUP}'`;
  await eve.post("/api/sql", { sql });
  for (let n = 0; n < 50; n++) await eve.post("/api/sql", { sql: `SELECT ${n}` });
  await server.post("/api/sql", { sql: "DELETE FROM orders" });
  await expect
    .poll(async () => (await server.get("/api/audit?q=DELETE")).body.entries)
    .toHaveLength(1);
  const rows = page.locator("tbody tr");

  await open(page, server, "/admin/audit");
  await expect(rows.filter({ hasText: "DELETE" })).toContainText("refused");
  await screenshots(page, "audit");
  await page.getByLabel("User").selectOption("eve");
  await expect(rows.first()).toContainText("SELECT 49");
  await link(page, "Older").click();
  await expect(rows).toHaveCount(1);
  await expect(rows).toContainText(sql);
  await expectAccessible(page);

  await rows.getByRole("link").click();
  await page.reload();
  await expect(page.getByRole("group", { name: "Subject" })).toHaveText(sql);
  await expectAccessible(page);
  await screenshots(page, "audit-entry");
  await confirm(page, "Close");

  await page.getByLabel("Text").fill("select 4");
  await page.getByLabel("Source", { exact: true }).selectOption("default");
  await expect(page).toHaveURL(`${server.url}/admin/audit?user=eve&q=select+4&in=default`);
  await expect(rows).toHaveCount(11);
  const download = page.waitForEvent("download");
  await link(page, "JSON Lines").click();
  expect((await readFile(await (await download).path(), "utf8")).trim().split("\n")).toHaveLength(
    11,
  );

  await page.getByLabel("To (UTC)").fill("2001-01-01");
  await expect(page.getByText("No entry matches")).toBeVisible();
  await page.goto(`${server.url}/admin/audit?from=yesterday`);
  await expect(page.getByRole("alert")).toContainText("must be a date");
  await screenshots(page, "audit-failed");
  await link(page, "Clear filters").click();
  await expect(rows).toHaveCount(50);
});

test("usage adds up by user and day, and feedback shows what was rated", async ({
  page,
  serve,
}) => {
  const model = await startModel();
  const server = await serve(model.env);
  const [ann, bob] = await Promise.all([
    makeUser(server, { name: "ann" }),
    makeUser(server, { name: "bob" }),
  ]);
  for (const [n, user] of [ann, bob, bob].entries()) {
    model.enqueue({ text: "I cannot tell." });
    await user.post("/api/ask", { question: "Who buys most?", chatId: `c${n}` });
  }
  const messageId = (await ann.get("/api/chats/c0")).body.messages[1].id;
  await ann.post("/api/chats/c0/feedback", { messageId, rating: "down", comment: MARKUP });
  const { today, usage } = (await bob.get("/api/usage")).body;
  const tokens = (usage[0].tokens as number).toLocaleString("en-US");

  const slow = gate();
  await page.route("**/api/usage*", (route) => slow.opened.then(() => route.continue()));
  await open(page, server, "/admin/usage");
  await expect(page.getByRole("region", { name: "Usage" }).getByLabel("Loading")).toBeVisible();
  await screenshots(page, "usage-loading");
  slow.open();
  const days = page.getByRole("group", { name: "By day" }).getByRole("cell");
  await expect(days).toContainText([today, "3"]);
  await expectAccessible(page);
  await screenshots(page, "usage");
  await link(page, "bob").click();
  await page.getByRole("radio", { name: "7 days" }).check();
  await expect(page).toHaveURL(/user=bob&days=7$/);
  await expect(days).toHaveText([today, "2", tokens]);

  await expect
    .poll(async () => (await server.get("/api/audit?action=feedback")).body.entries)
    .toHaveLength(1);
  await link(page, "Feedback").click();
  await expect(page.getByRole("cell")).toContainText(["ann", "Bad", `Who buys most?${MARKUP}`]);
  await screenshots(page, "feedback");
  await page.setViewportSize({ width: 390, height: 800 });
  await page.reload();
  await expect(link(page, "Feedback")).toBeInViewport();
  await link(page, "See what ran").click();
  await expect(page.locator("tbody tr")).toContainText(["feedback", "answer", "question"]);
  await button(page, "In one chat").click();
  await expect(page.locator("tbody tr", { hasText: "bob" }).first()).toBeVisible();
  await model.stop();
});
