import type { Locator, Page } from "@playwright/test";
import { makeUser } from "../support/accounts.ts";
import { makeFolder, removeFolder } from "../support/folder.ts";
import { sqlCall, startModel } from "../support/model.ts";
import { open } from "./administration.ts";
import {
  ask,
  button,
  expect,
  expectAccessible,
  expectAnswered,
  FAN_OUT_SQL,
  gate,
  screenshots,
  test,
} from "./fixtures.ts";

const REVENUE = sqlCall("SELECT sum(total) AS revenue FROM orders", "Revenue");

test.use({ extraSettings: { ASSAY_APPROVAL: "always" } });

function card(scope: Page | Locator, name: string): Locator {
  return scope.getByRole("form", { name, exact: true });
}

test("several queries are approved, edited and rejected", async ({ page, model }) => {
  const notes = { assumptions: ["Every order counts"], caveats: ["Tax is included"] };
  model.enqueue(
    {
      calls: [
        { ...REVENUE, input: { ...(REVENUE.input as object), ...notes } },
        sqlCall(FAN_OUT_SQL, "Extreme"),
        sqlCall("SELECT id FROM orders", "Ids"),
      ],
    },
    { text: "Revenue is 120.00." },
  );
  const turn = await ask(page, "Tell me about orders");
  await expect(card(turn, "Revenue")).toContainText("SELECT sum(total)");
  await expect(card(turn, "Revenue").getByRole("definition")).toHaveText([
    /orders$/,
    /^About 1 row · Cost \d/,
    "Every order counts",
    "Tax is included",
  ]);
  await expect(card(turn, "Extreme")).toContainText("A join repeats rows");
  await button(card(turn, "Ids"), "Approve").click();
  await button(card(turn, "Ids"), "Undo").click();
  await button(card(turn, "Ids"), "Reject").click();
  await page.keyboard.type("Too detailed");
  await button(card(turn, "Extreme"), "Edit").click();
  await turn.getByRole("textbox", { name: "SQL" }).fill("SELECT min(total) FROM orders");
  await expectAccessible(page);
  await screenshots(page, "approval");
  await button(turn, "Approve edit").click();
  await button(turn, "Reject query").click();
  await expect(turn).toContainText("1 of 3 queries still to decide");
  expect(model.requests).toHaveLength(1);

  await button(card(turn, "Revenue"), "Approve").click();
  await expectAnswered(turn);
  expect(model.requests[1].results[2]).toContain("Too detailed");
  for (const reload of [false, true]) {
    if (reload) await page.reload();
    await expect(turn.getByRole("cell")).toHaveText(["120.00", "19.90"]);
    await expect(turn.getByRole("form")).toHaveCount(0);
    await button(turn, "3 steps, 1 rejected").click();
    await button(turn, "Running your edited query").click();
    await button(turn, "Rejected: Ids").click();
    await expect(turn).toContainText(/SELECT min\(total\).*rejected, and did not run/);
  }
});

test("a viewer's approval outlives a restart, and a later question abandons one", async ({
  page,
  serve,
  settings,
  expectedErrors,
}) => {
  expectedErrors.push(/ERR_CONNECTION_REFUSED/);
  const [home, model] = [makeFolder(), await startModel()];
  const env = { ...settings, ...model.env, ASSAY_TOKEN: "a-token-that-outlives-the-restart" };
  const before = await serve(env, home);
  await open(page, await makeUser(before), "/");
  model.enqueue({ calls: [REVENUE] }, { calls: [REVENUE] }, { text: "It is 120.00." });
  const first = await ask(page, "First");
  await expect(button(card(first, "Revenue"), /^(Approve|Edit|Reject)$/)).toHaveText([
    "Approve",
    "Reject",
  ]);
  const second = await ask(page, "Second");
  await expect(button(second, "Approve")).toBeVisible();
  await page.reload();
  await expect(card(first, "Revenue")).toContainText("Not run");
  await expect(button(first, "Approve")).toBeHidden();

  await before.stop();
  await button(second, "Approve").click();
  await expect(second.getByRole("alert")).toContainText("could not be sent");
  const after = await serve({ ...env, PORT: String(before.port) }, home);
  await button(second, "Send again").click();
  await expectAnswered(second);
  await expect(second.getByRole("cell")).toHaveText(["120.00"]);
  await page.goto("about:blank");
  await Promise.all([after.stop(), model.stop()]);
  removeFolder(home);
});

test("a decision that another tab has overtaken reloads the chat", async ({
  page,
  context,
  model,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 409/);
  const rest = gate();
  model.enqueue(
    { calls: [sqlCall("SELECT count(*) FROM orders", "Count")] },
    { calls: [REVENUE] },
    { text: ["Revenue is ", "120.00."], pauseUntil: rest.opened },
  );
  const turn = await ask(page, "Revenue?");
  await button(card(turn, "Count"), "Approve").click();
  await button(card(turn, "Revenue"), "Reject").click();

  const other = await context.newPage();
  await other.goto(page.url());
  await button(card(other, "Revenue"), "Approve").click();
  await expect(other.getByText("Revenue is")).toBeVisible();

  await button(turn, "Reject query").click();
  await expect(page.getByText("Your decision was not used")).toBeVisible();
  await expect(turn).toContainText("Revenue is");
  rest.open();
  await expectAnswered(turn);
  await expect(button(turn, "2 steps")).toBeVisible();
  await expect(turn.getByRole("cell")).toHaveText(["120.00"]);
  expect(model.requests).toHaveLength(3);
});
