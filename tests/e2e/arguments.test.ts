/** The command line and assay.yaml, as people mistype them. */
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runAssay, startAssay } from "../support/assay.ts";
import { FILES, makeHome, writeFiles } from "../support/catalog.ts";
import { testFolder } from "../support/fixtures.ts";

describe("the command line", () => {
  test.each([
    ["embed reviews.body --drop=false", "--drop takes no value"],
    ["embed reviews.body --drop --rebuild", "cannot be used together"],
    ["eval --results --json", "--results needs a value"],
    ["ask -private Why?", "--private with two hyphens"],
    ["ask –private Why?", "--private with two hyphens"],
    ["ask --private false positives by month", "write --private=false"],
    ["user add ada --rol editor", "Did you mean --role?"],
    ["catalog", "one of: init, sync, check"],
    ["--port 3001", "command comes before its options"],
    ["serve postgres://me:hunter2@host/shop", "goes in DATABASE_URL"],
    ["sql --format pdf 1", "csv"],
  ])("%s exits with 2", async (line, cause) => {
    const { status, stderr } = await runAssay(line.split(" "));

    expect([status, stderr]).toEqual([2, expect.stringContaining(cause)]);
    expect(stderr).not.toContain("hunter2");
  });

  test("true or false after a switch is its value, in any case", async () => {
    const args = ["sql", "--json", "--Private", "False", "SELECT 1"];
    expect(JSON.parse((await runAssay(args)).stdout).sql).toBe("SELECT 1");
  });

  test("unless it is all that the command has for its argument", async () => {
    expect((await runAssay(["sh", "--private", "true"])).status).toBe(0);
    expect((await runAssay(["sh", "--private", "false"])).status).toBe(1);
  });

  test("a command's help is its own, and every setting's is whole", async () => {
    const own = await runAssay(["help", "token", "create"]);

    expect(own.stdout).toContain("--label TEXT");
    expect(own.stdout).not.toContain("--max-rows");
    expect((await runAssay(["--help"])).stdout).toMatch(/--public-url URL +ASSAY_PUBLIC_URL/);
  });

  test("an answer from the demo says so", async () => {
    for (const args of [
      ["sql", "SELECT count(*) FROM orders"],
      ["ask", "What is the revenue by month?"],
    ])
      expect((await runAssay(args)).stderr).toContain("DATABASE_URL is not set");
  });

  test("a reader that leaves early is no cause for a message", async () => {
    const { child, ended } = startAssay(["--help"]);
    child.stdout.destroy();

    expect((await ended).stderr).toBe("");
  });

  test("a setting in lower case is not passed over", async () => {
    expect(await runAssay(["sql", "SELECT 1"], { env: { assay_private: "true" } })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("ASSAY_PRIVATE in capitals"),
    });
  });
});

describe("assay.yaml", () => {
  const SALARIES = ["sql", "SELECT salary FROM staff"];
  const manySources = Array.from({ length: 1001 }, (_, i) => `- {name: s${i}, url: x}\n`).join("");

  test.each([
    ["two spellings", "private: true\nPrivate: false", /:2:.*already, as private on line 1/],
    ["two URLs", "sources:\n- {name: a, url: x, url_env: X}", /already, as url/],
    ["a nested list", "allowed_hosts: [a, [b]]", /list of single values/],
    ["a NUL", 'token: "0123456789abcdef\\0rest"', /NUL/],
    ["no host", "public_url: https://", /and a host/],
    ["too many sources", `sources:\n${manySources}`, /limit of 1000/],
    ["too many bytes", "#".repeat(2 ** 20 + 1), /limit of 1024 KiB/],
  ])("with %s is refused", async (_, yaml, cause) => {
    expect(await runAssay(SALARIES, { cwd: testFolder({ "assay.yaml": yaml }) })).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(cause),
    });
  });

  test("may hold a list as long as itself", async () => {
    const cwd = testFolder({ "assay.yaml": `allowed_paths: [${"/a,".repeat(100_000)}/b]` });
    expect((await runAssay(["sql", "SELECT 1"], { cwd })).status).toBe(0);
  });

  test("is never passed over as a broken link, or for its twin", async () => {
    const linked = testFolder();
    symlinkSync("gone.yaml", join(linked, "assay.yaml"));
    const twins = testFolder({ "assay.yaml": "", "assay.yml": "private: true" });

    expect((await runAssay(SALARIES, { cwd: linked })).stderr).toContain("cannot open assay.yaml");
    expect((await runAssay(SALARIES, { cwd: twins })).stderr).toContain("there are both");
  });

  test("brings its database and catalog from any folder", async () => {
    const { home } = await makeHome();
    writeFiles(join(home, "semantic-catalog"), FILES);
    writeFiles(home, { "assay.yaml": "database_url: sqlite:work.db" });
    const cwd = testFolder();

    for (const { stderr } of await Promise.all([
      runAssay([...SALARIES, "--config", join(home, "assay.yaml")], { cwd }),
      runAssay(SALARIES, { cwd, env: { ASSAY_CONFIG: home } }),
      runAssay(SALARIES, { cwd, home, env: { ASSAY_CONFIG: "~/" } }),
    ]))
      expect(stderr).toContain('"salary" of "staff" is hidden');
  });

  test("a stray DATABASE_URL does not take the first source's catalog", async () => {
    const { home } = await makeHome();
    writeFiles(join(home, "semantic-catalog"), FILES);
    writeFiles(home, { "assay.yaml": "sources:\n- {name: work, url: 'sqlite:work.db'}" });
    const env = { DATABASE_URL: "sqlite:other.db" };

    expect(await runAssay([...SALARIES, "--source", "work"], { home, env })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("either DATABASE_URL or the source work"),
    });
  });
});
