/** Edits to the catalog's folder while the server runs. */
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { runAssay } from "../support/assay.ts";
import {
  FILES,
  type Files,
  JOINS,
  makeHome,
  manyTables,
  observe,
  ORDERS,
  serveCatalog,
  STAFF,
  writeFiles,
} from "../support/catalog.ts";
import { testModel, testServer } from "../support/fixtures.ts";
import { commandCall, sqlCall } from "../support/model.ts";
import { runProcess } from "../support/process.ts";

type Live = Awaited<ReturnType<typeof serveCatalog>>;

const HIDING_TOTAL = `${ORDERS}    hidden: true\n`;
const REFUNDS = { "tables/refunds.yaml": "name: refunds\n" };
const WITH_JOINS = { ...FILES, "relationships/joins.yaml": JOINS };
const containing = (text: string): unknown => expect.stringContaining(text);

/** Saves one more table and waits for it, which shows that every earlier save has been seen. */
async function settle({ save, select }: Live) {
  save(REFUNDS);
  await expect.poll(() => select("id FROM refunds")).toBe("ok");
}

describe("a save takes effect", () => {
  const edited = { ...FILES, "tables/orders.yaml": HIDING_TOTAL };

  test.each<[string, (live: Live) => void]>([
    ["in place", ({ save }) => save(edited)],
    [
      "in place, and then given its time of change alone",
      ({ at }) => {
        // With -h, touch does not open the file, so no closing follows.
        const script = 'cat > "$0" && touch -mh -d yesterday "$0"';
        execFileSync("sh", ["-c", script, at("tables/orders.yaml")], { input: HIDING_TOTAL });
      },
    ],
    [
      "with CRLF, a byte-order mark and a leading ---",
      ({ save }) =>
        save({ "tables/orders.yaml": `\ufeff---\n${HIDING_TOTAL}`.replaceAll("\n", "\r\n") }),
    ],
    [
      "by rename, leaving a backup",
      ({ save, at }) => {
        fs.renameSync(at("tables/orders.yaml"), at("tables/orders.yaml~"));
        save({ "tables/.orders.yaml.swp": HIDING_TOTAL });
        fs.renameSync(at("tables/.orders.yaml.swp"), at("tables/orders.yaml"));
      },
    ],
    [
      "into a new subfolder, as .yml",
      ({ save, at }) => {
        save({ "tables/sales/eu/orders.yml": HIDING_TOTAL });
        fs.rmSync(at("tables/orders.yaml"));
      },
    ],
    [
      "by moving another folder into place",
      ({ folder }) => {
        writeFiles(`${folder}.new`, edited);
        fs.renameSync(folder, `${folder}.old`);
        fs.renameSync(`${folder}.new`, folder);
      },
    ],
    [
      "by deleting the folder and writing it again",
      ({ folder, save }) => {
        fs.rmSync(folder, { recursive: true });
        save(edited);
      },
    ],
  ])("%s, and so does the next", async (_, edit) => {
    const live = await serveCatalog();
    expect(await live.select("total FROM orders")).toBe("ok");

    edit(live);

    await expect
      .poll(() => Promise.all([live.select("id FROM orders"), live.select("total FROM orders")]))
      .toEqual(["ok", "refused"]);
    await settle(live);
    expect(await live.problems()).toEqual([]);
  });

  test("by deleting a file, or the last line that hid a column", async () => {
    const { at, save, select } = await serveCatalog(edited);
    save({ "tables/orders.yaml": ORDERS });
    await expect.poll(() => select("total FROM orders")).toBe("ok");
    fs.rmSync(at("tables/staff.yaml"));
    await expect.poll(() => select("id FROM staff")).toBe("refused");
  });

  test("by git checkout", async () => {
    const { home, folder, save, select, problems } = await serveCatalog();
    const env = { PATH: process.env.PATH, HOME: home };
    const git = async (command: string) => {
      const args = `-c user.name=test -c user.email=test@example.com ${command}`.split(" ");
      expect(await runProcess("git", args, { cwd: folder, env })).toMatchObject({ status: 0 });
    };
    for (const command of ["init -b before", "add .", "commit -m 1", "checkout -b after"])
      await git(command);
    save({ ...edited, "views/refunds.yaml": "name: refunds\n" });
    for (const command of ["add .", "commit -m 2"]) await git(command);
    const seen = () => Promise.all([select("total FROM orders"), select("id FROM refunds")]);

    await git("checkout before");
    await expect.poll(seen).toEqual(["ok", "refused"]);
    await git("checkout after");
    await expect.poll(seen).toEqual(["refused", "ok"]);
    expect(await problems()).toEqual([]);
  });

  test.each([
    ["a ConfigMap's ..data", "catalog/..data"],
    ["the folder itself", "catalog"],
  ])("by swapping the link that is %s", async (_, name) => {
    const { home, folder, env } = await makeHome();
    const link = join(home, name);
    const publish = (version: string, files: Files) => {
      writeFiles(link + version, files);
      fs.symlinkSync(link + version, `${link}_tmp`);
      fs.renameSync(`${link}_tmp`, link);
    };
    publish("1", FILES);
    if (link !== folder) fs.symlinkSync("..data/tables", join(folder, "tables"));
    const { select } = observe(await testServer({ env, home }));

    publish("2", edited);
    await expect.poll(() => select("total FROM orders")).toBe("refused");
    publish("3", FILES);
    await expect.poll(() => select("total FROM orders")).toBe("ok");
  });

  test("where the kernel reports nothing", async () => {
    const { home, at, select } = await serveCatalog();
    fs.linkSync(at("tables/orders.yaml"), join(home, "elsewhere.yaml"));
    await sleep(300);
    fs.appendFileSync(join(home, "elsewhere.yaml"), "    hidden: true\n");
    await expect.poll(() => select("total FROM orders")).toBe("refused");
  });
});

test("a save that changes no bytes makes no revision", async () => {
  const live = await serveCatalog();
  live.save({ ...FILES, "tables/orders.yaml.bak": "x: [", ".git/HEAD": "x" });
  await sleep(300);
  await settle(live);
  expect(await live.status()).toEqual({
    origin: "folder",
    tables: 3,
    views: 0,
    revision: 2,
    problems: [],
  });
});

test("a running turn keeps its revision, and the next gets the new one", async () => {
  const model = await testModel();
  const { server, save, select } = await serveCatalog(FILES, model.env);
  const calls = [commandCall("cat tables/orders.yaml"), sqlCall("SELECT total FROM orders")];
  const editThenCall = async () => {
    save({ "tables/orders.yaml": `description: Edited\n${HIDING_TOTAL}` });
    while ((await select("total FROM orders")) === "ok") await sleep(20);
    return { calls };
  };
  model.enqueue(editThenCall, { text: "Done." }, { calls }, { text: "Done." });

  const during = await server.post("/api/ask", { question: "Totals?" });
  const after = await server.post("/api/ask", { question: "Totals?" });

  expect(during.body.results).toHaveLength(1);
  expect(model.requests[1].results[0]).not.toContain("Edited");
  expect(after.body.results).toHaveLength(0);
  expect(model.requests[3].results[0]).toContain("Edited");
});

describe("a broken file", () => {
  test.each([
    ["a tab", "name: orders\ncolumns:\n\t- name: id\n", { line: 3, column: 1 }, /tab/],
    [
      "a duplicate key",
      "name: orders\ntype: table\ntype: view\n",
      { line: 3, column: 1 },
      /"type"/,
    ],
    ["a wrong shape", "name: orders\ncolumns: id\n", { line: 2, column: 10 }, /must be a list/],
    ["another file's table", "name: staff\n", {}, /already described/],
  ])("with %s keeps its last good version while others apply", async (_, text, place, cause) => {
    const live = await serveCatalog();
    const { server, save, select, problems } = live;
    save({ "tables/orders.yaml": text });
    await expect
      .poll(problems)
      .toMatchObject([
        { path: "tables/orders.yaml", ...place, message: expect.stringMatching(cause) },
      ]);

    await settle(live);
    expect(await select("total FROM orders")).toBe("ok");
    expect(await problems()).toHaveLength(1);
    expect(server.output.stderr.match(/not applied: tables\/orders\.yaml/g)).toHaveLength(1);

    save({ "tables/orders.yaml": HIDING_TOTAL });
    await expect.poll(problems).toEqual([]);
    expect(await select("total FROM orders")).toBe("refused");
  });

  test("that meant to hide more hides its whole table until it is mended", async () => {
    const live = await serveCatalog(WITH_JOINS);
    const { save, select, problems } = live;
    save({ "tables/orders.yaml": `${ORDERS}\thidden: true\n` });
    await expect.poll(problems).toMatchObject([{ message: containing('all of "orders"') }]);
    expect(await select("id FROM orders")).toBe("refused");

    save({ "tables/orders.yaml": "name: [", "tables/staff.yaml": `${STAFF}\tx: 1\n` });
    await settle(live);
    expect(await select("id FROM orders")).toBe("refused");
    expect(await select("team FROM staff")).toBe("ok");

    save({ "tables/orders.yaml": HIDING_TOTAL });
    await expect.poll(() => select("id FROM orders")).toBe("ok");
    expect(await select("total FROM orders")).toBe("refused");
  });

  test("that hides its whole table still withholds what names a hidden column", async () => {
    const { save, problems, server } = await serveCatalog({
      ...FILES,
      "queries/pay.yaml": "question: What is the top salary?\nsql: SELECT 1\n",
    });
    save({ "tables/staff.yaml": `${STAFF}\thidden: true\n` });
    await expect.poll(problems).toMatchObject([{ message: containing('all of "staff"') }]);
    expect(JSON.stringify((await server.get("/api/suggestions")).body)).not.toContain("salary");
  });

  test("is blamed even when the error is in a file that did not change", async () => {
    const live = await serveCatalog({
      "tables/orders.yaml": ORDERS,
      "tables/staff.yaml": `schema: hr\n${STAFF}`,
      "relationships/joins.yaml": JOINS,
    });
    live.save({ "tables/second.yaml": "schema: old\nname: staff\n" });
    await settle(live);
    expect(await live.problems()).toMatchObject([
      { path: "tables/second.yaml", message: containing("relationships/joins.yaml:") },
    ]);
  });

  test("may be a link that leaves the folder", async () => {
    const live = await serveCatalog();
    writeFiles(live.home, { "outside.yaml": "name: notes\n" });
    fs.rmSync(live.at("tables/orders.yaml"));
    fs.symlinkSync(join(live.home, "outside.yaml"), live.at("tables/orders.yaml"));
    await settle(live);
    expect(await live.problems()).toMatchObject([
      { path: "tables/orders.yaml", message: containing("out of the catalog folder") },
    ]);
    expect(await live.select("id FROM notes")).toBe("refused");
  });

  test("is fatal at start-up", async () => {
    const { folder, env } = await makeHome();
    writeFiles(folder, { ...FILES, "tables/orders.yaml": "name: orders\n\tx: 1\n" });
    expect(await runAssay(["serve"], { env })).toMatchObject({
      status: 1,
      stderr: containing("tables/orders.yaml:2:1"),
    });
  });
});

describe("a hidden column stays hidden", () => {
  test.each([
    ["alone", FILES],
    ["and joined", WITH_JOINS],
  ])("wherever its file is cut, %s", async (_, files) => {
    const { save, select, status, problems } = await serveCatalog(files);
    const cuts = ["name", "columns", "  - name: salary", "ary", "    type", "    hidden", "true"];
    for (const [i, cut] of cuts.entries()) {
      const probe = `probe${i}.yaml`;
      const isSeen = async () => (await problems()).some((problem) => problem.path === probe);
      save({ "tables/staff.yaml": STAFF.slice(0, STAFF.indexOf(cut)) });
      save({ [probe]: "broken: [" });
      await expect.poll(isSeen).toBe(true);
      expect(await select("salary FROM staff"), `cut at ${cut}`).toBe("refused");
    }
    save({ "tables/staff.yaml": STAFF });
    await expect.poll(() => select("team FROM staff")).toBe("ok");
    expect(await status()).toMatchObject({ tables: 2 });
  });

  test("when an edited file is closed halfway", async () => {
    const { save, select, problems } = await serveCatalog();
    save({ "tables/staff.yaml": `description: Edited\n${STAFF.split("    hidden")[0]}` });
    await expect.poll(problems).toMatchObject([{ message: containing("cut short") }]);
    expect(await select("salary FROM staff")).toBe("refused");
  });

  test("while an edited file is still open", async () => {
    const { at, select, problems } = await serveCatalog();
    const text = `description: Edited\n${STAFF}`;
    const cut = text.indexOf("    hidden");
    const fd = fs.openSync(at("tables/staff.yaml"), "w");
    fs.writeSync(fd, text.slice(0, cut));
    await expect.poll(problems).toMatchObject([{ message: containing("still writing") }]);
    expect(await select("salary FROM staff")).toBe("refused");
    expect(await select("team FROM staff")).toBe("ok");

    fs.writeSync(fd, text.slice(cut));
    fs.closeSync(fd);
    await expect.poll(problems).toEqual([]);
    expect(await select("salary FROM staff")).toBe("refused");
  });

  test("when its file is deleted but a relationship names the table", async () => {
    const { at, select, problems } = await serveCatalog(WITH_JOINS);
    fs.rmSync(at("tables/staff.yaml"));
    await expect.poll(problems).toMatchObject([{ path: "tables/staff.yaml" }]);
    expect(await select("salary FROM staff")).toBe("refused");

    fs.rmSync(at("relationships/joins.yaml"));
    await expect.poll(problems).toEqual([]);
    expect(await select("id FROM staff")).toBe("refused");

    fs.writeFileSync(at("relationships/joins.yaml"), JOINS);
    await expect.poll(problems).toMatchObject([{ path: "relationships/joins.yaml" }]);
    expect(await select("salary FROM staff")).toBe("refused");
  });

  test("until the file says otherwise", async () => {
    const { save, select } = await serveCatalog();
    save({ "tables/staff.yaml": STAFF.replace("    hidden: true\n", "") });
    await expect.poll(() => select("salary FROM staff")).toBe("ok");
  });
});

test.each([
  ["vanishes", "", "cannot open the catalog folder"],
  ["empties", "tables", "describes no table"],
])("a folder that %s leaves the boundary as it was", async (_, path, cause) => {
  const live = await serveCatalog();
  fs.renameSync(live.at(path), join(live.home, "away"));
  await expect.poll(live.problems).toMatchObject([{ path: "", message: containing(cause) }]);
  expect(await live.status()).toMatchObject({ origin: "folder", revision: 1 });
  expect(await live.select("id FROM notes")).toBe("refused");
  expect(await live.select("salary FROM staff")).toBe("refused");

  live.save(FILES);
  await settle(live);
  expect(await live.problems()).toEqual([]);
});

test("2,000 tables reload, and the server stops cleanly in the middle of it", async () => {
  const live = await serveCatalog({ ...FILES, ...manyTables(2000) });
  await settle(live);
  expect(await live.status()).toMatchObject({ tables: 2003 });

  live.save({ "tables/orders.yaml": HIDING_TOTAL });
  await sleep(80);
  await live.server.stop();
});

test("a generated catalog gains new tables, and keeps its revision otherwise", async () => {
  const { home, env, runSql } = await makeHome();
  const settings = { DATABASE_URL: env.DATABASE_URL, ASSAY_CATALOG_REFRESH_MS: "1" };
  const { select, status } = observe(await testServer({ env: settings, home }));
  expect(await select("id FROM notes")).toBe("ok");

  await runSql("INSERT INTO staff VALUES (1, 2, 'a'), (2, 3, 'a')");
  for (let uses = 0; uses < 10; uses++) await Promise.all([select("1"), sleep(50)]);
  await runSql("CREATE TABLE later (id int)");

  await expect.poll(() => select("id FROM later")).toBe("ok");
  expect(await status()).toMatchObject({ origin: "generated", tables: 5, revision: 2 });
});
