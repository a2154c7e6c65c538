import { freePort } from "../support/ports.ts";
import {
  ask,
  button,
  expect,
  expectAccessible,
  expectAnswered,
  gate,
  screenshots,
  test,
} from "./fixtures.ts";

test("a provider's failure is explained, survives a reload, and can be retried", async ({
  page,
  model,
}) => {
  model.enqueue(
    { fail: { status: 404, message: "model: no-such-model" } },
    { text: "Better now." },
  );
  const turn = await ask(page, "Does it work?");
  await expect(turn.getByRole("alert")).toContainText("no-such-model");
  await page.reload();
  await expect(turn.getByRole("alert")).toContainText("ASSAY_MODEL");
  await screenshots(page, "failed");
  await expectAccessible(page);

  await button(turn, "Try again").click();
  await expect(turn).toContainText("Better now.");
  await expect(page.getByRole("alert")).toBeHidden();
  await expect(page.getByRole("article")).toHaveCount(1);
});

test.describe("a stream that closes without finishing", () => {
  test.beforeEach(({ page }) =>
    // As a proxy would: the real reply, closed cleanly after its first words.
    page.route(
      "**/api/chat",
      async (route) => {
        const response = await route.fetch({ headers: await route.request().allHeaders() });
        const stream = await response.text();
        await route.fulfill({
          response,
          body: stream.slice(0, stream.indexOf("\n\n", stream.indexOf("text-delta")) + 2),
        });
      },
      { times: 1 },
    ),
  );

  test("is completed from the server's copy", async ({ page, model }) => {
    model.enqueue({ text: ["The start", " and the end."] });
    const turn = await ask(page, "All of it?");
    await expect(turn).toContainText("The start and the end.");
    await expectAnswered(turn);
  });

  test("is flagged when the server stays out of reach", async ({ page, model, expectedErrors }) => {
    expectedErrors.push(/ERR_FAILED/);
    model.enqueue({ text: ["The start", " and the end."] }, { text: "Whole." });
    await page.route(/\/api\/chats?\/./, (route) => route.abort());
    const turn = await ask(page, "All of it?");
    await expect(turn.getByRole("alert")).toContainText("may be incomplete");
    await expect(turn).toContainText("The start");

    await page.unrouteAll();
    await button(turn, "Try again").click();
    await expect(turn).toContainText("Whole.");
  });
});

test("stopping a stream that has gone silent brings the stored answer", async ({ page, model }) => {
  model.enqueue({ text: "It had finished." });
  const finished = gate();
  await page.route("**/api/chat", async (route) => {
    await route.fetch({ headers: await route.request().allHeaders() });
    finished.open();
  });
  const turn = await ask(page, "Still there?");
  await finished.opened;
  await button(page, "Stop").click();
  await expect(turn).toContainText("It had finished.");
});

test("a server that has gone is named as the cause", async ({ page, serve, expectedErrors }) => {
  expectedErrors.push(/ERR_CONNECTION/);
  const server = await serve();
  await page.goto(server.signInUrl);
  await expect(button(page, /more questions/)).toBeVisible();
  await server.stop();
  const turn = await ask(page, "Hello?");
  await expect(turn.getByRole("alert")).toContainText("Assay cannot be reached");
});

test("a database that is down is announced, without its password", async ({
  page,
  serve,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 503/);
  const server = await serve({
    DATABASE_URL: `postgres://ann:hunter2@127.0.0.1:${await freePort()}/sales`,
  });
  await page.goto(server.signInUrl);
  await expect(page.getByRole("alert")).toContainText(/sales cannot be reached.*refused/s);
  await expect(page.locator("body")).not.toContainText("hunter2");
});
