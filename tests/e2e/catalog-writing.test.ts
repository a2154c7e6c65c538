import { readdirSync, watch } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runAssay, startAssay } from "../support/assay.ts";
import { readableDatabase, sqliteDatabase, workplace } from "../support/curate.ts";
import { testFolder } from "../support/fixtures.ts";

const MAX_FILE_BYTES = 100_000;
const LONG = "x".repeat(2 * MAX_FILE_BYTES);
const SHOP = "CREATE TABLE a (id integer); CREATE TABLE z (id integer, ssn text)";

/** The write that passes this limit fails, as on a full disk. */
const launcher = ["prlimit", `--fsize=${MAX_FILE_BYTES}`];

describe("when a write fails", () => {
  test("init leaves no file, and can be run again", async () => {
    const database = await readableDatabase(`${SHOP}; COMMENT ON COLUMN z.id IS '${LONG}'`);
    const place = workplace(database.readerUrl);

    expect(await runAssay(["catalog", "init"], { env: place.env, launcher })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("tables/z.yaml: File too large"),
    });
    expect(readdirSync(place.folder)).toEqual([]);
    await place.succeed("init");
  });

  test.each(["sync", "import"] as const)("%s changes no file", async (command) => {
    const files = {
      "tables/a.yaml": "name: a\n",
      "tables/z.yaml": `name: z\ncolumns:\n- {name: ssn, hidden: true, description: ${LONG}}\n`,
    };
    const place = workplace((await readableDatabase(SHOP)).readerUrl, files);
    const models = "models: [{name: a, description: A}, {name: z, description: Z}]";
    const args = command === "import" ? ["dbt", testFolder({ "schema.yml": models })] : [];

    const { stderr } = await runAssay(["catalog", command, ...args], { env: place.env, launcher });

    expect(stderr).toContain("tables/z.yaml: File too large");
    expect(place.files()).toEqual(files);
  });
});

test.each(["init", "sync"] as const)(
  "%s, killed as it writes, leaves whole files",
  async (name) => {
    const tables = Array.from({ length: 200 }, (_, i) => `t${i}`);
    const { readerUrl } = await sqliteDatabase(
      tables.map((t) => `CREATE TABLE ${t} (a);`).join(""),
    );
    const mine = name === "sync" ? tables.map((t) => [`tables/${t}.yaml`, `name: ${t}`]) : [];
    const before = Object.fromEntries(mine) as Record<string, string>;
    const [place, undisturbed] = [workplace(readerUrl, before), workplace(readerUrl, before)];
    await undisturbed.succeed(name);
    const after = undisturbed.files();

    const running = startAssay(["catalog", name], { env: place.env });
    const watcher = watch(place.folder, () => running.child.kill("SIGKILL"));
    await running.ended.finally(() => watcher.close());

    const left = Object.entries(place.files()).filter(([path]) => !path.startsWith("."));
    for (const [path, text] of left) expect([before[path], after[path]]).toContain(text);
    await place.succeed(left.length ? "sync" : "init");
    for (const table of tables)
      expect(place.read(`tables/${table}.yaml`)).toBe(after[`tables/${table}.yaml`]);
  },
);

test("what a killed command left is no obstacle, and is cleared away", async () => {
  const left = { ".assay-staging-2147483647-AbCdEf/tables/a.yaml": "name: a\ncolu" };
  const place = workplace((await sqliteDatabase(SHOP)).readerUrl, left);

  await place.succeed("init");

  expect(readdirSync(place.folder).sort()).toEqual(["schema-overview.md", "tables"]);
});

test("an init that fails leaves no folder to stand in a server's way", async () => {
  const database = await readableDatabase(`${SHOP}; COMMENT ON TABLE z IS '${LONG}'`);
  const parent = testFolder();
  const env = { DATABASE_URL: database.readerUrl, ASSAY_CATALOG: join(parent, "new") };

  await runAssay(["catalog", "init"], { env, launcher });

  expect(readdirSync(parent)).toEqual([]);
});

test("sync refuses another database's catalog, and check warns of it", async () => {
  const files = Object.fromEntries(["a", "b", "c"].map((t) => [`tables/${t}.yaml`, `name: ${t}`]));
  const database = await readableDatabase(`${SHOP}; CREATE TABLE y (id integer)`);
  const place = workplace(database.readerUrl, files);

  expect(await place.run("sync")).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/2 of its 3 tables are not in this one[^]*DATABASE_URL/),
  });
  expect(place.files()).toEqual(files);
  expect((await place.run("check")).stdout).toContain("another database's");
});
