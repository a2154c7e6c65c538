/** Text from a model, a row or a catalog file stays text: it fetches, links to and runs nothing. */
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { Page } from "@playwright/test";
import { makeFolder, removeFolder } from "../support/folder.ts";
import { chartCall, sqlCall } from "../support/model.ts";
import { listenOnLoopback } from "../support/ports.ts";
import { confirm, open } from "./administration.ts";
import { ask, button, expect, expectAnswered, gate, pick, test as base } from "./fixtures.ts";

interface Elsewhere {
  origin: string;
  /** Every form of address and script, on one line. */
  markup: string;
  /** The same, and the forms that need lines of their own. */
  markdown: string;
  /** Fails if the other origin has had a connection, or the page leads there or ran a script. */
  expectInert(page: Page): Promise<void>;
}

function markupFor(origin: string): string {
  const ran = "window.ran=1";
  return [
    `![image](${origin}/image) [link](${origin}/link) <${origin}/angles> ${origin}/bare`,
    `[script](javascript:${ran}) [own](/api/signout)`,
    `<img src=${origin}/img onerror=${ran}> <a href=${origin}/a>a</a> <script>${ran}</script>`,
    `<iframe src=${origin}/frame></iframe> <meta http-equiv=refresh content=0;url=${origin}/meta>`,
    `<svg onload=${ran}><image href=${origin}/svg /></svg> <link rel=preconnect href=${origin}>`,
    `<style>@import url(${origin}/import);</style> <b style=background:url(${origin}/css)>b</b>`,
  ].join(" ");
}

const test = base.extend<{ elsewhere: Elsewhere }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern
  elsewhere: async ({}, use) => {
    let connections = 0;
    const server = createServer((_, response) => response.end());
    server.on("connection", () => connections++);
    const origin = `http://127.0.0.1:${await listenOnLoopback(server)}`;
    const markup = markupFor(origin);

    await use({
      origin,
      markup,
      markdown: [
        markup,
        "[reference][to] ![picture][to] [to] and a note[^note], by me@mail.invalid",
        `[to]: ${origin}/reference`,
        `[^note]: ${origin}/note`,
        `| [cell](${origin}/cell) |\n|---|\n| ![cell](${origin}/cell) |`,
        `<div>\n<img src=${origin}/block>\n</div>`,
      ].join("\n\n"),
      async expectInert(page) {
        const found = await page.evaluate((other) => {
          const active = ["href", "src", "srcset", "action", "style", "fill", "content"];
          const elements = [...document.querySelectorAll("*")].filter(
            (element) =>
              element.matches("body script, iframe, [onerror], [onload], .prose :is(a, img)") ||
              active.some((name) => element.getAttribute(name)?.includes(other)),
          );
          return { ran: "ran" in window, elements: elements.map(({ outerHTML }) => outerHTML) };
        }, origin);
        expect({ ...found, connections }).toEqual({ ran: false, elements: [], connections: 0 });
      },
    });
    server.close().closeAllConnections();
  },
});

// With the policy off, the page's own handling is all that stands in the way.
test.use({ bypassCSP: true });

test("a model's text fetches nothing and links nowhere", async ({ page, model, elsewhere }) => {
  const { origin, markup, markdown } = elsewhere;
  const { opened, open } = gate();
  const unclosed = `\n\n![half](${origin}/half`;
  const remarks = { explanation: markup, assumptions: [markup], caveats: [markup] };
  model.enqueue({
    reasoning: markdown,
    calls: [{ name: "executeSQL", input: { sql: "SELECT 1", ...remarks } }],
  });
  model.always({ text: [markdown + unclosed, ") The end."], pauseUntil: opened });

  const turn = await ask(page, "Anything?");
  await expect(turn.locator(".prose")).toContainText(`${origin}/half`);
  await elsewhere.expectInert(page);
  open();
  await expectAnswered(turn);

  await expect(turn.locator(".prose")).toContainText(markup);
  await expect(turn.locator(".prose")).toContainText(`[to]: ${origin}/reference`);
  await turn.getByRole("columnheader", { name: "[cell]" }).click();
  await button(turn, "2 steps").click();
  await button(turn, "Thinking").click();
  await expect(turn.locator(".reasoning")).toContainText(markup);

  const question = { explanation: "Asking", question: markup, choices: [`![a](${origin}/a)`] };
  model.enqueue({ calls: [{ name: "askUser", input: question }] });
  await expect((await ask(page, markup)).getByRole("list", { name: "Choices" })).toContainText(
    origin,
  );
  await elsewhere.expectInert(page);
});

test("rows, column names and chart titles fetch nothing and run nothing", async ({
  page,
  model,
  elsewhere,
}) => {
  const { origin, markup } = elsewhere;
  const x = `<img src=${origin}/x onerror=window.ran=1>`;
  const sql = `SELECT '${markup}' AS "${x}", 'url(${origin}/fill)' AS fill, 1 AS href`;
  const chart = (chartType: string, series?: string) =>
    chartCall({ chartType, title: markup, x, y: ["href"], series });
  const charts = [chart("pie"), chart("metric"), chart("scatter", "fill"), chart("bar", "fill")];
  model.enqueue({ calls: [sqlCall(sql), ...charts] }, { text: "Here it is." });

  const turn = await ask(page, "Show it");
  await expectAnswered(turn);
  await expect(turn.getByRole("columnheader").first()).toHaveText(x);
  await expect(turn.getByRole("heading", { level: 3 }).first()).toHaveText(markup);
  for (const figure of await turn.getByRole("figure").all()) {
    await figure.scrollIntoViewIfNeeded();
    await expect(figure).toContainText(/!\[image]/);
  }
  const last = turn.locator(".result").last();
  await last.getByRole("application").focus();
  await expect(last.getByRole("status")).toContainText(markup);
  await elsewhere.expectInert(page);

  const download = page.waitForEvent("download");
  await pick(last, "Result actions", "Save chart as SVG");
  const picture = readFileSync(await (await download).path(), "utf8");

  await pick(last, "Result actions", "Pin to a board");
  await page.getByLabel("Title").fill(x);
  await page.getByLabel("Name of the new board").fill("Planted");
  await confirm(page, "Pin");
  await page.getByRole("link", { name: "Boards" }).click();
  await page.getByRole("link", { name: /^Planted/ }).click();
  await expect(page.getByRole("figure")).toContainText(/!\[image]/);
  await elsewhere.expectInert(page);

  await page.goto(`data:image/svg+xml,${encodeURIComponent(picture)}`);
  await expect(page.locator("text").first()).toHaveText(markup);
  await elsewhere.expectInert(page);
});

test("a catalog file's text fetches nothing and runs nothing", async ({
  page,
  serve,
  settings,
  elsewhere,
}) => {
  const { origin, markup, markdown } = elsewhere;
  const name = `<img src=${origin}/name onerror=window.ran=1>`;
  const described = { description: markdown, synonyms: [markup] };
  const folder = makeFolder({
    "tables/orders.yaml": JSON.stringify({
      name: "orders",
      ...described,
      columns: [{ name: "total", ...described }, { name }],
    }),
    "queries/total.yaml": JSON.stringify({ question: markup, sql: "SELECT total FROM orders" }),
    "glossary.md": markdown,
    "notes.html": markdown,
  });
  const server = await serve({ ...settings, ASSAY_CATALOG: folder });

  await open(page, server, "/");
  await button(page, markup).click();
  await expectAnswered(page.getByRole("article"));
  await elsewhere.expectInert(page);

  for (const path of [
    "/catalog",
    "/catalog/tables/orders",
    "/catalog/files/glossary.md",
    "/workbench?table=orders",
    "/admin/audit",
    "/api/catalog/files/notes.html",
  ]) {
    await page.goto(server.url + path);
    await expect(page.getByText(`![image](${origin}/image)`).last()).toBeAttached();
    await elsewhere.expectInert(page);
  }
  removeFolder(folder);
});

test("text nested without end is shown plainly, and the chat stays usable", async ({
  page,
  model,
}) => {
  const text = `${"> - ".repeat(4000)}deep`;
  model.enqueue({ text }, { text: "**Fine.**" });

  await expect((await ask(page, "How deep?")).locator(".prose")).toHaveText(text);
  await expect((await ask(page, "And now?")).locator(".prose strong")).toHaveText("Fine.");
});

test.describe("with its policy", () => {
  test.use({ bypassCSP: false });

  test("the page cannot reach another origin, even from markup that got in", async ({
    page,
    serve,
    elsewhere,
    expectedErrors,
  }) => {
    expectedErrors.push(/violates|Content Security Policy/);
    await open(page, await serve(), "/");

    const outcomes = await page.evaluate(async (origin) => {
      const holder = document.createElement("div");
      holder.innerHTML = `<img src=${origin}/img onerror=window.ran=1>
        <link rel=stylesheet href=${origin}/css>`;
      const ends = [...holder.children].map(
        (child) =>
          new Promise((resolve) => {
            for (const type of ["load", "error"]) child.addEventListener(type, () => resolve(type));
          }),
      );
      document.body.append(holder);
      const fetched = fetch(origin, { mode: "no-cors" }).then(
        () => "load",
        () => "error",
      );
      return Promise.all([...ends, fetched]).finally(() => holder.remove());
    }, elsewhere.origin);

    expect(outcomes).toEqual(["error", "error", "error"]);
    await elsewhere.expectInert(page);
  });
});
