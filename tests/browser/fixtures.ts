/** Each test gets its own Assay, and fails on any console error or request to another host. */
import AxeBuilder from "@axe-core/playwright";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { type Server, startServer } from "../support/assay.ts";
import type { Files } from "../support/catalog.ts";
import { makeFolder, removeFolder } from "../support/folder.ts";
import { chartCall, type MockModel, sqlCall, startModel } from "../support/model.ts";
import { createDatabase } from "../support/postgres.ts";
import type { Environment } from "../support/process.ts";

export { expect };
export { screenshots } from "./screenshots.ts";

export const FAN_OUT_SQL = "SELECT sum(total) FROM orders JOIN items ON items.order_id = orders.id";

interface Fixtures {
  /** Console errors that the test provokes on purpose. */
  expectedErrors: RegExp[];
  /** Starts Assay. Without settings it serves the demo shop, with no model. */
  serve: (env?: Environment, home?: string) => Promise<Server>;
  /** Options for `test.use`. Without files, the catalog is generated. */
  catalogFiles?: Files;
  extraSettings: Environment;
  /** What `model` starts Assay with. */
  settings: Environment;
  /** Signs in to a new Assay on PostgreSQL, in Tokyo, and gives its scripted model. */
  model: MockModel;
}

export const test = base.extend<Fixtures, { databaseUrl: string }>({
  expectedErrors: [
    async ({ page }, use) => {
      const expected: RegExp[] = [];
      const errors: string[] = [];
      page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
      page.on("pageerror", (error) => errors.push(String(error)));
      await page.addInitScript(() =>
        addEventListener(
          "securitypolicyviolation",
          ({ violatedDirective, sourceFile, lineNumber, columnNumber }) =>
            console.error(
              `${sourceFile}:${lineNumber}:${columnNumber} violates ${violatedDirective}`,
            ),
        ),
      );
      page.on("request", (request) => {
        if (new URL(request.url().replace(/^blob:/, "")).hostname !== "127.0.0.1")
          errors.push(`Requested ${request.url()}`);
      });
      await use(expected);
      expect(errors.filter((error) => !expected.some((pattern) => pattern.test(error)))).toEqual(
        [],
      );
    },
    { auto: true },
  ],

  databaseUrl: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern
    async ({}, use) => {
      const database = await createDatabase({
        sql: `CREATE TABLE orders (id int PRIMARY KEY, total numeric(10,2));
          CREATE TABLE items (id int PRIMARY KEY, order_id int REFERENCES orders);
          INSERT INTO orders VALUES (1, 19.90), (2, 100.10);
          INSERT INTO items VALUES (1, 1), (2, 1)`,
      });
      await use(database.url);
      await database.drop();
    },
    { scope: "worker" },
  ],

  catalogFiles: [undefined, { option: true }],
  extraSettings: [{}, { option: true }],

  settings: async ({ databaseUrl, catalogFiles, extraSettings }, use) => {
    const folder = catalogFiles && makeFolder(catalogFiles);
    await use({
      DATABASE_URL: databaseUrl,
      ASSAY_TIMEZONE: "Asia/Tokyo",
      ...(folder && { ASSAY_CATALOG: folder }),
      ...extraSettings,
    });
    if (folder) removeFolder(folder);
  },

  serve: async ({ page }, use) => {
    const servers: Server[] = [];
    await use(async (env, home) => {
      const server = await startServer({ env, home });
      servers.push(server);
      return server;
    });
    await page.goto("about:blank");
    await Promise.all(servers.map((server) => server.stop()));
  },

  model: async ({ page, settings, serve }, use) => {
    const model = await startModel();
    const server = await serve({ ...model.env, ...settings });
    await page.goto(server.signInUrl);
    await use(model);
    await model.stop();
  },
});

export function button(scope: Page | Locator, name: string | RegExp): Locator {
  return scope.getByRole("button", { name, exact: true });
}

/** Opens a menu, and picks one of its items. */
export async function pick(
  scope: Page | Locator,
  menu: string | RegExp,
  item: string | RegExp,
): Promise<void> {
  await button(scope, menu).press("Enter");
  await scope.getByRole("menuitem", { name: item }).click();
}

export function questionBox(page: Page): Locator {
  return page.getByRole("textbox", { name: "Question" });
}

/** Types a question, and returns its turn. */
export async function ask(page: Page, question: string): Promise<Locator> {
  await questionBox(page).fill(question);
  await expect(button(page, "Send")).toBeEnabled();
  await page.keyboard.press("Enter");
  return page
    .getByRole("article")
    .filter({ has: page.getByRole("heading", { name: question, exact: true, level: 2 }) });
}

export async function expectAnswered(turn: Locator): Promise<void> {
  await expect(button(turn, "Copy answer")).toBeVisible();
}

/** Has the model run a statement, and chart it if asked. Returns the finished turn. */
export async function show(
  page: Page,
  model: MockModel,
  sql: string,
  chart?: object,
): Promise<Locator> {
  const charts = chart ? [chartCall({ title: "The chart", ...chart })] : [];
  model.enqueue({ calls: [sqlCall(sql), ...charts] }, { text: "Here it is." });
  const turn = await ask(page, `Question ${model.requests.length}`);
  await expectAnswered(turn);
  return turn;
}

/** For a reply's `pauseUntil`. */
export function gate(): { opened: Promise<void>; open: () => void } {
  const { promise, resolve } = Promise.withResolvers<void>();
  return { opened: promise, open: resolve };
}

export async function expectAccessible(page: Page): Promise<void> {
  const { violations } = await new AxeBuilder({ page })
    .setLegacyMode()
    .options({ resultTypes: ["violations"] })
    .analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))).toEqual([]);
}
