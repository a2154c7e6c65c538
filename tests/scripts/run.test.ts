/** scripts/run, in a checkout whose build step and program only report how they were called. */
import { chmodSync, cpSync, readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { testFolder } from "../support/fixtures.ts";
import { repository } from "../support/paths.ts";
import { type ProcessOptions, runProcess } from "../support/process.ts";

const REPORTER = `#!/usr/bin/env node
console.log(JSON.stringify({ args: process.argv.slice(2), cwd: process.cwd(), env: process.env,
  input: require("fs").readFileSync(0, "utf8") }));`;

async function run(dotenv: string, args: string[] = [], options: ProcessOptions = {}) {
  const checkout = join(
    testFolder({
      "my assay/.env": dotenv,
      "my assay/scripts/build": "#!/bin/sh\n",
      "my assay/build/assay": REPORTER,
    }),
    "my assay",
  );
  for (const path of ["scripts/run", "scripts/lib"]) {
    cpSync(join(repository, path), join(checkout, path), { recursive: true });
  }
  for (const path of ["scripts/build", "build/assay"]) chmodSync(join(checkout, path), 0o755);

  const outcome = await runProcess(join(checkout, "scripts/run"), args, {
    ...options,
    env: { PATH: process.env.PATH, ...options.env },
  });
  return { ...outcome, seen: outcome.status === 0 ? JSON.parse(outcome.stdout) : undefined };
}

test("serves when given no arguments", async () => {
  expect((await run("")).seen.args).toEqual(["serve"]);
});

test("passes on the caller's arguments, folder and input", async () => {
  const cwd = realpathSync(testFolder());
  const args = ["sql", "", "two words"];
  const { seen } = await run("", args, { cwd, input: "SELECT 1" });
  expect(seen).toMatchObject({ args, cwd, input: "SELECT 1" });
});

test.each([
  ["plain", "KEY=value", "value"],
  ["with CRLF", "A=1\r\nKEY=value\r\n", "value"],
  ["with a byte order mark", "\ufeffKEY=value\n", "value"],
  ["with export and spaces", "  export KEY = value  \n", "value"],
  ["among comments", "# KEY=no\n\nKEY=value # why\n", "value"],
  ["empty", "KEY=\n", ""],
  ["empty before a comment", "KEY= # none yet\n", ""],
  ["given twice", "KEY=old\nKEY=new\n", "new"],
  ["with $, # and a space", "KEY=pa$HOME s#s=é\\n\n", "pa$HOME s#s=é\\n"],
  ["in single quotes", `KEY=' a # "b" $c\\' # why\r\n`, ' a # "b" $c\\'],
  ["in double quotes", `KEY="it's \\"$HOME\\" # \\\\ \\d" # why\n`, `it's "$HOME" # \\ \\d`],
])("reads a value %s", async (_, dotenv, value) => {
  expect((await run(dotenv)).seen.env.KEY).toBe(value);
});

test("the real environment wins, even when empty", async () => {
  const { seen } = await run("A=file\nB=file\nC=file\n", [], { env: { A: "real", B: "" } });
  expect(seen.env).toMatchObject({ A: "real", B: "", C: "file" });
});

test("the checkout's database comes with the checkout's catalog, from any folder", async () => {
  const config = async (options: ProcessOptions) =>
    (await run("DATABASE_URL=sqlite:/a.db\n", [], options)).seen.env.ASSAY_CONFIG;

  expect(await config({ cwd: testFolder() })).toMatch(/\/my assay$/);
  expect(await config({ cwd: testFolder({ "assay.yaml": "" }) })).toBeUndefined();
  expect(await config({ cwd: testFolder(), env: { DATABASE_URL: "other" } })).toBeUndefined();
});

test.each([
  ["# Mine\rASSAY_PRIVATE=true\r", "LF or CRLF"],
  ["#".repeat(65_537), "limit of 64 KiB"],
])("refuses a file that it would misread or be slow on (%#)", async (dotenv, cause) => {
  expect(await run(dotenv)).toMatchObject({ status: 1, stderr: expect.stringContaining(cause) });
});

test("nothing in the file is run", async () => {
  const cwd = testFolder();
  const dotenv = 'A=$(touch a)\nB="`touch b`"\nC=x; touch c\nOPTIND=x[$(touch d)]\nUID=1000\n';
  const { seen } = await run(dotenv, [], { cwd });
  expect(seen.env).toMatchObject({ A: "$(touch a)", B: "`touch b`", C: "x; touch c" });
  expect(readdirSync(cwd)).toEqual([]);
});

test.each(["hunter2", 'KEY="hunter2', "KEY='hunter2'x"])(
  "names the bad line %s by number alone",
  async (line) => {
    const { status, stderr } = await run(`A=1\n${line}\n`);
    expect(status).toBe(1);
    expect(stderr).toContain(".env, line 2");
    expect(stderr).not.toContain("hunter2");
  },
);
