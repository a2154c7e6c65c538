import { makeUser, signIn, withToken } from "../support/accounts.ts";
import { confirm, expectRefusal, fill, link, MARKUP, open } from "./administration.ts";
import {
  button,
  expect,
  expectAccessible,
  pick,
  questionBox,
  screenshots,
  test,
} from "./fixtures.ts";

const PASSWORD = "correct horse battery";

test("a user is added, limited, given a password, disabled and removed", async ({
  page,
  serve,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 400/);
  const server = await serve();
  const name = "o'neil+bi@example.com";
  const row = page.getByRole("row", { name });
  await open(page, server, "/admin/users");
  await expect(page.getByText("No users yet")).toBeVisible();
  await screenshots(page, "users-empty");

  await button(page, "Add a user").click();
  await fill(page, { Name: MARKUP, "Database role": MARKUP, "Daily budget": "50000" });
  await page.getByLabel("Role", { exact: true }).selectOption("Editor");
  await page.getByLabel("All, including those added later").uncheck();
  await page.getByRole("checkbox", { name: "default" }).check();
  await expectRefusal(page, "Add user", "name");
  await expectAccessible(page);
  await screenshots(page, "user-form");
  await fill(page, { Name: name });
  await confirm(page, "Add user");
  await expect(row.getByRole("cell")).toContainText([name, "Editor", "default", MARKUP, "50,000"]);
  await screenshots(page, "users");

  await pick(page, `Actions for ${name}`, "Edit");
  await page.reload();
  await expect(page.getByLabel("Daily budget")).toHaveValue("50000");
  await fill(page, { "Database role": "", "Daily budget": "0" });
  await confirm(page, "Save");
  await pick(page, `Actions for ${name}`, "Set a password");
  await fill(page, { "New password": PASSWORD });
  await confirm(page, "Set password");
  const user = await signIn(server, { name, password: PASSWORD });
  expect((await user.get("/api/me")).body).toMatchObject({
    role: "editor",
    sources: ["default"],
    databaseRole: null,
    dailyTokens: 0,
  });

  await pick(page, `Actions for ${name}`, "Disable");
  await confirm(page, "Disable");
  await expect(row).toContainText("Disabled");
  expect((await user.get("/api/me")).status).toBe(401);
  await pick(page, `Actions for ${name}`, "Enable");
  await expect(row).not.toContainText("Disabled");
  await pick(page, `Actions for ${name}`, "Remove");
  await expect(page.getByRole("dialog")).toContainText("This deletes their chats");
  await confirm(page, "Remove");
  await expect(page.getByText("No users yet")).toBeVisible();
});

test("a viewer changes their password and makes a token, which an administrator revokes", async ({
  page,
  serve,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 403/);
  const server = await serve();
  await open(page, await makeUser(server, { name: "vera", password: PASSWORD }), "/");
  await pick(page, /^Account/, "Your account");
  await button(page, "New token").click();
  await fill(page, { Label: MARKUP });
  await page.getByLabel("Expires").selectOption("In 30 days");
  await confirm(page, "Create token");
  const secret = await page.getByRole("group", { name: "Token", exact: true }).innerText();
  await expectAccessible(page);
  await screenshots(page, "token");

  await page.getByRole("radio", { name: "Cursor" }).check();
  const { url, headers } = JSON.parse(await page.getByRole("group", { name: "Lines" }).innerText())
    .mcpServers.assay;
  const ping = await fetch(url, {
    method: "POST",
    headers: { ...headers, "content-type": "application/json" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" }),
  });
  expect(await ping.json()).toMatchObject({ result: {} });
  await confirm(page, "Done");
  await expect(page.getByRole("cell", { name: MARKUP })).toBeVisible();
  expect(await page.content()).not.toContain(secret);
  await screenshots(page, "account");

  const next = `${PASSWORD} staple`;
  await button(page, "Change password").click();
  await fill(page, {
    "Current password": "not my password",
    "New password": next,
    "New password again": PASSWORD,
  });
  await expectRefusal(page, "Change password", "differ");
  await fill(page, { "New password again": next });
  await expectRefusal(page, "Change password", "current password");
  await fill(page, { "Current password": PASSWORD });
  await confirm(page, "Change password");
  await signIn(server, { name: "vera", password: next });

  await open(page, server, "/admin/tokens");
  const row = page.getByRole("row", { name: `vera ${MARKUP}` });
  await expect(row.getByRole("time")).toHaveCount(2);
  await button(row, "Revoke").click();
  await screenshots(page, "all-tokens");
  await confirm(page, "Revoke");
  expect((await withToken(server, secret).get("/api/me")).status).toBe(401);
  await button(page, "New token").click();
  await page.getByLabel("User", { exact: true }).selectOption("vera");
  await confirm(page, "Create token");
  const given = await page.getByRole("group", { name: "Token", exact: true }).innerText();
  expect((await withToken(server, given).get("/api/me")).body.name).toBe("vera");
});

test("viewers and editors are offered no administration", async ({ page, serve }) => {
  const server = await serve();
  for (const role of ["viewer", "editor"] as const) {
    const user = await makeUser(server, { role });
    expect((await user.get("/api/setup")).status).toBe(403);
    await open(page, user, "/admin/users");
    await expect(page.getByText("This page is for administrators")).toBeVisible();
    await expect(link(page, /Administration|Finish setting up/)).toHaveCount(0);
    await page.keyboard.press("Control+k");
    await expect(page.getByRole("option", { name: "Your account" })).toBeVisible();
    await expect(page.getByRole("option", { name: /Administration|Audit log/ })).toHaveCount(0);
  }
});

test("with no source, a viewer is told why and an administrator mends it", async ({
  page,
  serve,
}) => {
  const server = await serve();
  await open(page, await makeUser(server, { sources: [] }), "/");
  await expect(page.getByText("Ask an administrator to give your account access")).toBeVisible();
  await screenshots(page, "no-source");
  await pick(page, /^Account/, "Your account");
  await expect(button(page, "New token")).toBeVisible();

  await open(page, await makeUser(server, { role: "administrator", sources: [] }), "/");
  await link(page, "Choose your sources").click();
  await page.getByLabel("All, including those added later").check();
  await confirm(page, "Save");
  await link(page, "New chat").click();
  await expect(questionBox(page)).toBeVisible();
});

test("behind a proxy there is no signing out, and a limit says when to try again", async ({
  page,
  serve,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 429/);
  const server = await serve({
    ASSAY_TRUSTED_PROXIES: "127.0.0.1",
    ASSAY_PROXY_USER_HEADER: "X-User",
    ASSAY_REQUEST_LIMIT: "12",
  });
  const user = await makeUser(server);
  await page.setExtraHTTPHeaders({ "X-User": user.name });
  await page.goto(`${server.url}/account`);
  await expect(page.getByText("You sign in through your organisation.")).toBeVisible();
  await button(page, /^Account/).click();
  await expect(page.getByRole("menuitem", { name: "Switch theme" })).toBeVisible();
  await expect(page.getByRole("menuitem", { name: "Sign out" })).toBeHidden();
  await page.keyboard.press("Escape");

  // The allowance comes back evenly, so it is used up just before the page's own request.
  await page.route("**/api/tokens", async (route) => {
    while ((await user.get("/api/me")).status !== 429);
    await route.continue();
  });
  await button(page, "New token").click();
  await expectRefusal(page, "Create token", /12 a minute.*Try again in \d/);
});
