import {
  ask,
  button,
  expect,
  expectAccessible,
  expectAnswered,
  gate,
  pick,
  screenshots,
  test,
} from "./fixtures.ts";

test("chats are listed, have an address each, and can be deleted", async ({
  page,
  model,
  expectedErrors,
}) => {
  const chats = page.getByRole("navigation", { name: "Chats" }).getByRole("link");
  model.enqueue({ text: "About apples." }, { text: "About pears." });
  await expectAnswered(await ask(page, "Apples?"));
  const applesUrl = page.url();
  await page.getByRole("link", { name: "New chat" }).click();
  await expectAnswered(await ask(page, "Pears?"));
  await expect(chats).toHaveText(["Pears?", "Apples?"]);

  await chats.last().click();
  await expect(page).toHaveURL(applesUrl);
  await expect(page).toHaveTitle("Apples? · Assay");
  await page.goBack();
  await expect(page.getByRole("article")).toContainText("About pears.");
  await page.goForward();
  await expect(page.getByRole("article")).toContainText("About apples.");

  await pick(page, "Actions for “Apples?”", "Delete");
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await expect(button(page, "Actions for “Apples?”")).toBeFocused();
  await pick(page, "Chat actions", "Delete");
  await button(page, "Delete").click();
  await expect(chats).toHaveText(["Pears?"]);
  await expect(page.getByRole("heading", { name: "What would you like to know?" })).toBeVisible();

  expectedErrors.push(/status of 404/);
  await page.goto(applesUrl);
  await expect(page.getByText("This chat does not exist")).toBeVisible();
  await screenshots(page, "missing-chat");
});

test("a turn runs on while another chat is open", async ({ page, model }) => {
  const rest = gate();
  model.enqueue({ text: ["Slow ", "answer."], pauseUntil: rest.opened }, { text: "Quick answer." });
  const slow = await ask(page, "Slow?");
  await expect(slow.getByRole("paragraph").last()).toHaveText("Slow");
  await page.getByRole("link", { name: "New chat" }).click();
  await expectAnswered(await ask(page, "Quick?"));

  await page.getByRole("link", { name: "Slow?" }).click();
  await expect(button(page, "Stop")).toBeVisible();
  rest.open();
  await expect(slow).toContainText("Slow answer.");
});

test("older chats are a click away", async ({ page, serve }) => {
  const server = await serve();
  for (let count = 1; count <= 51; count++)
    await server.post("/api/ask", { question: `Chat ${count}` });
  await page.goto(server.signInUrl);
  const chats = page.getByRole("navigation", { name: "Chats" }).getByRole("link");
  await expect(chats).toHaveCount(50);
  await button(page, "Show older chats").click();
  await expect(chats).toHaveCount(51);
  await expect(chats.last()).toHaveText("Chat 1");
});

test("chats are renamed, and found by what was asked in them", async ({ page, model }) => {
  const chats = page.getByRole("navigation", { name: "Chats" });
  model.always({ text: "Plenty." });
  await expectAnswered(await ask(page, "Apples?"));
  await page.getByRole("link", { name: "New chat" }).click();
  await expectAnswered(await ask(page, "Pears?"));

  await pick(page, "Actions for “Pears?”", "Rename");
  await page.keyboard.type("Autumn & fruit\n");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Autumn & fruit");
  await expect(chats.getByRole("link")).toHaveText(["Autumn & fruit", "Apples?"]);

  await chats.getByRole("searchbox").fill("pears");
  await expect(chats.getByRole("link")).toHaveText(["Autumn & fruit"]);
  await chats.getByRole("searchbox").fill("plums");
  await expect(chats).toContainText("No chat matches.");
});

test("a long chat opens at its end, with every turn", async ({ page, model }) => {
  const { origin } = new URL(page.url());
  const questions = Array.from({ length: 14 }, (_, index) => `Question ${index}`);
  for (const question of questions) {
    model.enqueue({ text: "I cannot tell." });
    const data = { chatId: "long", question };
    await page.request.post(`${origin}/api/ask`, { data, headers: { origin } });
  }
  await page.goto(`${origin}/chat/long`);
  await expect(page.getByRole("article").getByRole("heading")).toHaveText(questions);
  await expect(button(page, "Retry")).toBeInViewport();
});
