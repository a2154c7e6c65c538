import { commandCall, sqlCall } from "../support/model.ts";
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

test("steps show live and fold afterwards, with their output and failures inside", async ({
  page,
  model,
}) => {
  const rest = gate();
  model.enqueue(
    {
      calls: [
        commandCall("ls tables", "Finding the tables"),
        sqlCall("SELECT totl FROM orders", "First attempt"),
        { name: "executeSQL", input: '{"sql": ' },
      ],
    },
    { calls: [sqlCall("SELECT sum(total) AS revenue FROM orders", "Adding up the orders")] },
    {
      text: ["Revenue is **120", ".00**.\n\n| Order | Total |\n|---|--:|\n| All | 120.00 |"],
      pauseUntil: rest.opened,
    },
  );
  const turn = await ask(page, "What is the revenue?");
  const steps = turn.getByRole("list", { name: "Steps" });
  await expect(steps.getByRole("listitem")).toHaveText([
    "Finding the tables",
    "First attempt",
    "Running a query",
    "Adding up the orders",
  ]);
  await expect(turn.getByRole("strong")).toHaveText("120");
  await screenshots(page, "working");

  rest.open();
  await expectAnswered(turn);
  await expect(steps).toBeHidden();
  await expect(turn.getByRole("strong").first()).toHaveText("120.00");
  await expect(turn.getByRole("cell")).toHaveText(["120.00", "All", "120.00"]);
  await expect(turn.getByText("Times in Asia/Tokyo")).toBeVisible();
  await expect(turn.getByText("Verified query", { exact: true })).toBeHidden();

  await button(turn, "4 steps, 2 unsuccessful").press("Enter");
  for (const step of await steps.getByRole("listitem").all())
    await step.getByRole("button").first().press("Enter");
  await expect(steps).toContainText("orders.yaml");
  await expect(steps).toContainText('column "totl" does not exist');
  await expectAccessible(page);
});

test("stopping ends the turn on the server, and the chat goes on", async ({ page, model }) => {
  model.enqueue(
    { text: "So far", ending: "hang" },
    { text: "Still going", ending: "hang" },
    { text: "Done." },
  );
  const first = await ask(page, "First");
  await expect(first).toContainText("So far");
  await button(page, "Stop").click();
  await expect(first).toContainText("Stopped before");
  await expect(questionBox(page)).toBeFocused();
  await expect.poll(() => model.requests[0].abandoned).toBe(true);

  const second = await ask(page, "Second");
  await expect(second).toContainText("Still going");
  await page.keyboard.press("Escape");
  await button(second, "Try again").click();
  await expectAnswered(second);

  await page.reload();
  await expect(first).toContainText(/So far.*Stopped before/);
  await expect(second).toContainText("Done.");
  await expect(second).not.toContainText("Still going");
});

test("a stop that overtakes its question still stops it", async ({ page, model }) => {
  model.always({ text: "Too late", ending: "hang" });
  const stopSent = page.waitForResponse("**/stop");
  await page.route("**/api/chat", (route) => stopSent.then(() => route.continue()));
  const turn = await ask(page, "Never mind");
  await button(page, "Stop").click();
  await expect(turn).toContainText("Stopped before");
});

test("a reload resumes the running answer", async ({ page, model }) => {
  const rest = gate();
  model.enqueue(
    { calls: [sqlCall("SELECT count(*) FROM orders")] },
    { text: ["There are ", "two orders."], pauseUntil: rest.opened },
  );
  const turn = await ask(page, "How many orders?");
  await expect(turn).toContainText("There are");
  await page.reload();
  await expect(turn).toContainText("There are");
  await expect(button(page, "Stop")).toBeVisible();

  rest.open();
  await expectAnswered(turn);
  await expect(turn.getByText("There are")).toHaveText(["There are two orders."]);
  await expect(turn.getByRole("cell")).toHaveText(["2"]);
  expect(model.requests).toHaveLength(2);
});

test("the view follows the answer until the user scrolls up", async ({ page, model }) => {
  const rest = gate();
  const lines = (word: string) => `${word} line\n\n`.repeat(59) + `${word} end\n\n`;
  model.enqueue({ text: [lines("Early"), lines("Late")], pauseUntil: rest.opened });
  const turn = await ask(page, "Tell me everything");
  await expect(turn.getByText("Early end")).toBeInViewport();

  await page.mouse.move(700, 400);
  await page.mouse.wheel(0, -5000);
  await expect(turn.getByRole("heading")).toBeInViewport();
  rest.open();
  await expectAnswered(turn);
  await expect(turn.getByRole("heading")).toBeInViewport();

  await button(page, "Go to the latest answer").click();
  await expect(turn.getByText("Late end")).toBeInViewport();
});

test("Shift+Enter adds a line, and a blank question is not sent", async ({ page, model }) => {
  model.enqueue({ text: "Yes." });
  await questionBox(page).fill("  ");
  await page.keyboard.press("Enter");
  await page.keyboard.type("One");
  await page.keyboard.press("Shift+Enter");
  await page.keyboard.type("Two\n");
  await expectAnswered(page.getByRole("article"));
  expect(model.requests.map(({ question }) => question)).toEqual([
    expect.stringContaining("One\nTwo"),
  ]);
});

test("an edited question replaces what followed it, and an answer can be retried", async ({
  page,
  model,
}) => {
  model.enqueue({ text: "Red." }, { text: "Green." }, { text: "Purple." }, { text: "Yellow." });
  const apples = await ask(page, "Apples?");
  await expectAnswered(apples);
  await expectAnswered(await ask(page, "Pears?"));

  await button(apples, "Edit question").click();
  await expect(page.getByText("removes the questions after it")).toBeVisible();
  await page.getByLabel("Your edit").fill("Plums?");
  await screenshots(page, "edit-question");
  await page.keyboard.press("Enter");
  const turns = page.getByRole("article");
  await expect(turns).toHaveText([/^Plums\?Purple\./]);
  await expect(questionBox(page)).toBeFocused();
  expect(model.requests[2].raw).not.toMatch(/Apples|Pears/);

  await button(turns, "Retry").click();
  await expect(turns).toHaveText([/^Plums\?Yellow\..*Retry/]);
  await page.reload();
  await expect(turns).toHaveText([/^Plums\?Yellow\./]);
});

test.describe("at the rate limit", () => {
  test.use({ extraSettings: { ASSAY_RATE_LIMIT: "1" } });

  test("a retry that is refused leaves the answer", async ({ page, model, expectedErrors }) => {
    expectedErrors.push(/429/);
    model.enqueue({ text: "Red." });
    const turn = await ask(page, "Apples?");

    await button(turn, "Retry").click();

    await expect(page.locator(".toast")).toContainText("a minute");
    await expect(turn).toContainText("Red.");
  });
});

test("an edit is kept when it is sent while an answer runs", async ({ page, model }) => {
  const { opened, open } = gate();
  model.enqueue({ text: "One." }, { text: ["Two", "."], pauseUntil: opened });
  const first = await ask(page, "First");
  await expectAnswered(first);
  await button(first, "Edit question").press("Enter");
  await page.getByLabel("Your edit").fill("First, better");
  await expect(await ask(page, "Second")).toContainText("Two");

  await button(page, "Resend").click();

  await expect(page.getByText("Wait for the running answer")).toBeVisible();
  await expect(page.getByLabel("Your edit")).toHaveValue("First, better");
  open();
});

test("feedback is kept with its comment, and can be taken back", async ({ page, model }) => {
  model.enqueue({ text: "Red." });
  const turn = await ask(page, "Apples?");
  const bad = button(turn, "Bad answer");
  const stored = async () =>
    (await (await page.request.get(page.url().replace("/chat/", "/api/chats/"))).json()).messages[1]
      .metadata.feedback;
  await bad.click();
  await page.getByLabel("Comment").fill("They are green");
  await button(page, "Send feedback").click();
  await expect(bad).toHaveAttribute("aria-pressed", "true");
  expect(await stored()).toEqual({ rating: "down", comment: "They are green" });

  await page.reload();
  await bad.click();
  await expect(bad).toHaveAttribute("aria-pressed", "false");
  expect(await stored()).toBeUndefined();
});
