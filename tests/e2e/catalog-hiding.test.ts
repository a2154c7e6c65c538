import { describe, expect, test } from "vitest";
import { runAssay } from "../support/assay.ts";
import { engines, mariadb, readableDatabase, workplace } from "../support/curate.ts";

const hide = (column: string) => (text: string) =>
  text.replace(`- name: ${column}\n`, `$&    hidden: true\n`);

describe.each([...engines, mariadb])("on $engine", ({ create }) => {
  test.each(["written by init", "made in memory"])(
    "a catalog %s lists nothing that the gateway refuses",
    async (origin) => {
      const database = await create(`
        CREATE TABLE doors (id integer, password varchar(9),
          hint varchar(9) GENERATED ALWAYS AS (lower(password)) STORED,
          twice integer GENERATED ALWAYS AS (id * 2) STORED);
        CREATE VIEW locked AS SELECT id FROM doors WHERE password IS NULL;
        CREATE VIEW numbered AS SELECT id FROM doors`);
      const place = workplace(database.readerUrl);
      if (origin === "written by init") await place.succeed("init");
      const env = origin === "written by init" ? place.env : { DATABASE_URL: database.readerUrl };

      const { stdout } = await runAssay(["sh", "grep -rh name: tables views"], { env });

      expect(stdout).toMatch(/twice[^]*numbered/);
      expect(stdout).not.toMatch(/hint|locked/);
    },
  );
});

describe.each(engines)("on $engine", ({ create }) => {
  test("a view that the gateway refuses is hidden by init, found by check and hidden by sync", async () => {
    const database = await create(`
      CREATE TABLE people (id integer, city text, ssn text, password text);
      CREATE VIEW locked AS SELECT id FROM people WHERE password IS NULL;
      CREATE VIEW cities AS SELECT city FROM people;
      CREATE VIEW taxed AS SELECT id FROM people WHERE ssn IS NOT NULL;
      CREATE VIEW "Over Taxed" AS SELECT * FROM taxed`);
    const place = workplace(database.readerUrl);

    expect(await place.succeed("init")).toContain("hid locked, which depends on hidden data");
    expect(await place.findings()).toEqual([]);
    place.rewrite("tables/people.yaml", hide("ssn"));
    expect(await place.findings()).toEqual([
      expect.stringMatching(/:1: Over Taxed depends on hidden data/),
      expect.stringMatching(/^views\/taxed.yaml:1: taxed depends on hidden data/),
    ]);
    await place.succeed("sync");

    expect(await place.findings()).toEqual([]);
    expect((await runAssay(["sh", "ls views"], { env: place.env })).stdout).toBe("cities.yaml\n");
  });

  test("a column generated from a secret is neither sampled nor readable", async () => {
    const database = await create(`
      CREATE TABLE doors (password text, tier text GENERATED ALWAYS AS (lower(password)) STORED);
      INSERT INTO doors (password) VALUES ('Sesame'), ('Sesame'), ('Sesame'), ('Sesame')`);
    const place = workplace(database.readerUrl);
    const { env } = place;
    await place.succeed("init");
    const file = await runAssay(["sh", "cat tables/doors.yaml"], { env });

    expect(file.stdout).toContain("name: doors");
    expect(file.stdout).not.toContain("sesame");
    expect((await runAssay(["sql", "SELECT tier FROM doors"], { env })).stderr).toContain("hidden");
  });

  test("a column's table, type and comment decide with its name", async () => {
    const database = await create(`
      CREATE TABLE dim_client (client_key integer PRIMARY KEY, secret boolean, "客户姓名" text);
      CREATE TABLE sales (client_key integer, session_key text);
      CREATE TABLE api_keys (key text);
      INSERT INTO dim_client VALUES (1, true, '王伟')`);
    const place = workplace(database.readerUrl);
    const { stdout } = await place.run("init", "--json");
    const join = "SELECT secret FROM dim_client JOIN sales USING (client_key)";

    expect(JSON.parse(stdout).hidden).toEqual(["api_keys.key", "sales.session_key"]);
    expect(place.read("tables/dim_client.yaml")).not.toContain("王伟");
    expect(place.read("relationships/joins.yaml")).toContain("client_key");
    expect(await runAssay(["sql", join], { env: place.env })).toMatchObject({ status: 0 });

    await database.query(
      "ALTER TABLE sales ADD app_key integer; ALTER TABLE api_keys ADD hash text",
    );
    expect(JSON.parse((await place.run("sync", "--json")).stdout).hidden).toEqual([
      "api_keys.hash",
    ]);
  });
});

test("a view's column that is made from a hidden one is hidden, unless a person said otherwise", async () => {
  const database = await readableDatabase(`
    CREATE TABLE people (id integer, ssn text, xm text);
    COMMENT ON COLUMN people.xm IS '姓名';
    INSERT INTO people VALUES (1, NULL, '王伟');
    CREATE VIEW staff AS SELECT id, ssn, right(ssn, 4) AS ending, ssn IS NULL AS unknown FROM people`);
  const place = workplace(database.readerUrl);
  await place.succeed("init");
  expect(place.read("tables/people.yaml")).not.toContain("王伟");
  place.rewrite("tables/people.yaml", hide("ssn"));
  place.rewrite("views/staff.yaml", (text) =>
    text.replace("- name: unknown\n", "$&    hidden: false\n"),
  );
  expect((await runAssay(["sh", "grep -ri ssn ."], { env: place.env })).stdout).toBe("");

  const output = await place.succeed("sync");

  expect(output).toContain("hid staff.ending");
  const [left, ...others] = await place.findings();
  expect(left).toContain("staff.unknown depends on hidden data");
  expect(output).toContain(left);
  expect(others).toEqual([]);
});
