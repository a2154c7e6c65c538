/** Text from a row, a catalog file or a model stays text on a real terminal. */
import { expect, test } from "vitest";
import { testFolder, testModel } from "../support/fixtures.ts";
import { sqlCall } from "../support/model.ts";
import { binary } from "../support/paths.ts";
import { type Environment, runProcess } from "../support/process.ts";
import { useShop } from "../support/shop.ts";

const shop = useShop();

/** Sets the clipboard, clears the screen by the one-character CSI, and reverses what follows. */
const HOSTILE = "a\x1b]52;c;eA==\x07b\x9b2Jc\u202ez";
const SELECT = `SELECT '${HOSTILE}' AS "${HOSTILE}"`;
const OUR_OWN = ["\r\x1b[K", "\x1b[2m", "\x1b[0m", "\r\n"];

async function onTerminal(command: string, settings: Environment = {}): Promise<string> {
  const home = testFolder({
    "catalog/tables/orders.yaml": "name: orders\ncolumns:\n  - name: id\n",
    "catalog/notes.md": HOSTILE,
  });
  const env = { PATH: "/usr/bin:/bin", HOME: home, ASSAY: binary, ...shop.env(), ...settings };
  const args = ["-qec", `"$ASSAY" ${command}`, "/dev/null"];
  const { stdout } = await runProcess("script", args, { env, cwd: home });
  const rest = OUR_OWN.reduce((text, ours) => text.replaceAll(ours, ""), stdout);

  expect(rest).toContain("]52;c;");
  expect(rest).not.toMatch(/[^\P{Cc}\r]|\u202e/u);
  return stdout;
}

test.each([
  ["a table", 'sql "$SQL"', SELECT],
  ["CSV", 'sql --format csv "$SQL"', SELECT],
  ["an error that quotes a value", 'sql "$SQL"', `SELECT '${HOSTILE}'::int`],
  ["a catalog file", "sh --catalog catalog cat notes.md", ""],
])("in %s", async (_, command, SQL) => {
  await onTerminal(command, { SQL });
});

test("in JSON, which keeps its meaning", async () => {
  const shown = await onTerminal('sql --json "$SQL"', { SQL: SELECT });
  expect(JSON.parse(shown.slice(shown.indexOf("{"))).rows).toEqual([[HOSTILE]]);
});

test("in a model's explanation, query and answer", async () => {
  const model = await testModel();
  const call = { ...sqlCall(SELECT), input: { sql: SELECT, explanation: HOSTILE } };
  model.enqueue({ calls: [call] });
  model.always({ text: HOSTILE });

  const shown = await onTerminal("ask Why?", model.env);

  expect(shown).toContain("there is no folder semantic-catalog");
});
