import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { makeFolder, removeFolder } from "../support/folder.ts";
import { startModel } from "../support/model.ts";
import { createMysqlDatabase } from "../support/mysql.ts";
import { binary } from "../support/paths.ts";
import { createDatabase } from "../support/postgres.ts";
import { serveStateless } from "../support/remote/servers.ts";
import { tableTools } from "../support/remote/tools.ts";
import { confirm, expectRefusal, fill, item, link, open } from "./administration.ts";
import {
  button,
  expect,
  expectAccessible,
  pick,
  questionBox,
  screenshots,
  test,
} from "./fixtures.ts";

test("the first run offers the demo, and its steps lead to a database and an account", async ({
  page,
  serve,
  databaseUrl,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 503/);
  const other = await createDatabase({ sql: "CREATE TABLE notes (id int)" });
  const { hostname, port, username, password, pathname } = new URL(databaseUrl);
  await page.goto((await serve({ ASSAY_ALLOWED_HOSTS: "127.0.0.1" })).signInUrl);
  await expect(questionBox(page)).toBeVisible();
  await link(page, "Finish setting up 3 steps left").click();
  await expect(item(page, "Your own database")).toContainText("only the demo shop");
  await expect(item(page, "A model")).toContainText("ANTHROPIC_API_KEY");
  await expect(item(page, "The jail for the model’s commands")).toContainText("seccomp on");
  await expectAccessible(page);
  await screenshots(page, "setup");

  await link(page, "Add a source").click();
  await fill(page, {
    Name: "sales",
    Host: hostname,
    Port: port,
    User: username,
    Password: decodeURIComponent(password),
    Database: "no such/base?",
  });
  await expectRefusal(page, "Test", '"no such/base?"');
  await fill(page, { Database: pathname.slice(1) });
  await expect(page.getByRole("alert")).toBeHidden();
  await button(page, "Test").click();
  await button(page, other.name).click();
  await expect(page.getByRole("status")).toContainText(`Connected to ${other.name} on PostgreSQL`);
  await expect(page.getByRole("status")).toContainText("This account is a superuser");
  await expectAccessible(page);
  await screenshots(page, "source-form");
  await confirm(page, "Add source");
  await expect(item(page, "sales")).toContainText(`PostgreSQL · ${other.name} · Entered by admin`);

  await link(page, "Finish setting up 2 steps left").click();
  await expect(item(page, "A database role that can only read")).toContainText("readonly-role.sql");
  await expect(item(page, "A catalog")).toContainText("generated from the database");
  await screenshots(page, "setup-connected");
  await link(page, "Add an administrator").click();
  await fill(page, { Name: "ada", Password: "a long enough password" });
  await confirm(page, "Add user");
  await expect(link(page, "Finish setting up 1 step left")).toBeVisible();

  await button(page, "Hide this reminder").click();
  await page.reload();
  await expect(page.getByRole("row", { name: "ada Administrator" })).toBeVisible();
  await expect(link(page, /Finish setting up/)).toBeHidden();
  await other.drop();
});

test("sources of each engine are added, replaced and removed", async ({
  page,
  serve,
  databaseUrl,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 40[039]/);
  const folder = makeFolder();
  const file = join(folder, "my #1 100%.db");
  execFileSync("sqlite3", [file, "CREATE TABLE notes (id int)"]);
  const mysql = await createMysqlDatabase({ sql: "CREATE TABLE notes (id int)" });
  const { hostname, port, username, password } = new URL(mysql.url);
  const server = await serve({
    DATABASE_URL: databaseUrl,
    ASSAY_ALLOWED_HOSTS: "127.0.0.1",
    ASSAY_ALLOWED_PATHS: folder,
  });

  await open(page, server, "/admin/sources?add=1");
  await page.getByRole("radio", { name: "MCP server" }).check();
  await fill(page, { Name: "files", Address: `${server.url}/mcp`, "Bearer token": "secret" });
  await expectRefusal(page, "Add source", /https/i);
  await page.getByRole("radio", { name: "SQLite" }).check();
  await fill(page, { File: file });
  await confirm(page, "Add source");
  await expect(item(page, "files")).toContainText("ConnectedSQLite");

  await button(page, "Add a source").click();
  await page.getByRole("radio", { name: "MySQL or MariaDB" }).check();
  await fill(page, {
    Name: "files",
    Host: hostname,
    Port: port,
    User: username,
    Password: decodeURIComponent(password),
    Database: mysql.name,
  });
  await expectRefusal(page, "Add source", "files");
  await fill(page, { Name: "crm" });
  await confirm(page, "Add source");
  await expect(item(page, "crm")).toContainText("GRANT SELECT, SHOW VIEW");
  await expect(button(page, "Actions for default")).toBeHidden();

  const doomed = await createDatabase({ sql: "CREATE TABLE notes (id int)" });
  await pick(page, "Actions for crm", "Replace the credential");
  await fill(page, { URL: ` ${doomed.url} ` });
  await confirm(page, "Replace");
  await expect(item(page, "crm")).toContainText("ConnectedPostgreSQL");
  await Promise.all([mysql.drop(), doomed.drop()]);
  await button(page, "Test connections").click();
  await expect(page.getByText("Assay cannot use crm.")).toBeVisible();
  await expect(item(page, "crm")).toContainText("Not connected");
  await expectAccessible(page);
  await screenshots(page, "admin-sources");

  await pick(page, "Actions for crm", "Remove");
  await confirm(page, "Remove");
  await expect(item(page, "crm")).toBeHidden();
  removeFolder(folder);
});

test("a remote source says what rests on its server", async ({ page, serve }) => {
  const remote = await serveStateless(tableTools("CREATE TABLE notes (id integer)").tools);
  const server = await serve({ DATABASE_URL: remote.url, ASSAY_MCP_DIALECT: "sqlite" });
  await open(page, server, "/admin/sources");
  await expect(item(page, "default")).toContainText("rest on the remote server");
  await screenshots(page, "remote-source");
  remote.stop();
});

test("the model's test reports a reply, and the provider's refusal", async ({
  page,
  serve,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 502/);
  const model = await startModel();
  model.enqueue({ text: "Hello" }, { fail: { status: 401, message: "Wrong key" } });
  await open(page, await serve(model.env), "/admin");
  await button(page, "Test the model").click();
  await expect(page.getByText(/The model .* replied/)).toBeVisible();
  await button(page, "Test the model").click();
  await expect(item(page, "A model").getByRole("alert")).toContainText("API_KEY");
  await model.stop();
});

test("the licences load on demand, and name what is bundled and linked", async ({
  page,
  serve,
}) => {
  const requested: string[] = [];
  page.on("request", (request) => requested.push(request.url()));
  await open(page, await serve(), "/");
  await expect(questionBox(page)).toBeVisible();
  expect(requested.filter((url) => /licences|administration/i.test(url))).toEqual([]);

  await pick(page, /^Account/, "Open-source licences");
  await button(page, /^react-dom /).click();
  await expect(page.getByText("Permission is hereby granted")).toBeVisible();
  await expect(button(page, /^typescript /)).toBeHidden();
  await expect(page.getByText("MariaDB Connector/C")).toBeVisible();
  await screenshots(page, "licences");

  const list = new URL("../../web/ui/src/licences/libraries.json", import.meta.url);
  const listed = (JSON.parse(readFileSync(list, "utf8")) as { file: string }[]).map(
    ({ file }) => file,
  );
  const headers = execFileSync("objdump", ["-p", binary], { encoding: "utf8" });
  const linked = headers.match(/(?<=NEEDED +)lib\w+/g) ?? [];
  expect(linked).toContain("libuv");
  // libm is part of the C library, and the other two come with a sanitized build.
  expect([...listed, "libm", "libasan", "libubsan"]).toEqual(expect.arrayContaining(linked));
});
