import { runAssay } from "../support/assay.ts";
import { startEmbeddings } from "../support/embeddings.ts";
import { makeFolder, removeFolder } from "../support/folder.ts";
import { startModel } from "../support/model.ts";
import { createDatabase } from "../support/postgres.ts";
import { ask, button, expect, expectAnswered, screenshots, test } from "./fixtures.ts";

test("a search by meaning shows its rows, and offers no way to run it again", async ({
  page,
  serve,
}) => {
  const [embeddings, model, database] = await Promise.all([
    startEmbeddings(),
    startModel(),
    createDatabase({
      sql: `CREATE TABLE notes (id int PRIMARY KEY, body text);
        INSERT INTO notes VALUES (1, 'my car broke down'), (2, 'a dog')`,
    }),
  ]);
  const home = makeFolder();
  const env = { DATABASE_URL: database.url, ...embeddings.env, ...model.env };
  expect((await runAssay(["embed", "notes.body"], { home, env })).status).toBe(0);
  const server = await serve(env, home);
  await page.goto(server.signInUrl);

  const input = { explanation: "Pets", table: "notes", column: "body", text: "puppy", k: 1 };
  model.enqueue({ calls: [{ name: "semanticSearch", input }] }, { text: "One is about a dog." });
  const turn = await ask(page, "Any pets?");
  await expectAnswered(turn);
  await expect(turn.getByRole("cell")).toHaveText(["2", "a dog", /^0\.\d+$/]);
  await button(turn, "Show SQL").click();
  await expect(button(turn, "Copy SQL")).toBeVisible();
  await expect(button(turn, /^(Edit SQL|Save as)/)).toHaveCount(0);
  await button(turn, "Result actions").click();
  await expect(turn.getByRole("menuitem")).toHaveText([
    "Copy rows",
    "Download CSV",
    "Download Excel",
  ]);
  await screenshots(page, "search-by-meaning");

  await page.goto("about:blank");
  await server.stop();
  await Promise.all([embeddings.close(), model.stop(), database.drop()]);
  removeFolder(home);
});
