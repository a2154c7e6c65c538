import { truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runAssay } from "../support/assay.ts";
import { engines, type Workplace, workplace } from "../support/curate.ts";
import { testFolder } from "../support/fixtures.ts";
import { hasShared, sharedPath } from "../support/paths.ts";

type Files = Record<string, string>;

/** No database stands behind it. */
const catalog = (files: Files) => workplace("postgres://127.0.0.1:1/absent", files);

const table = (name: string, columns: string, more = "") =>
  `name: ${name}\n${more}columns:\n${columns.replaceAll(/(\w+) ?/g, "  - name: $1\n")}`;

async function importFrom(place: Workplace, path: string) {
  const { status, stdout, stderr } = await place.run("import", "dbt", path, "--json");
  expect(status, stdout + stderr).toBe(0);
  type Items = { line?: number; message: string }[];
  const report = JSON.parse(stdout) as { changes: Items; findings: Items; warnings: Items };
  return { ...report, warnings: report.warnings.map((item) => item.message.replace(path, "")) };
}

const importFiles = (place: Workplace, files: Files) => importFrom(place, testFolder(files));
const containing = (...parts: string[]) => parts.map((part) => expect.stringContaining(part));

const LIBRARY = {
  "dbt_project.yml": "name: library\nvars: {unit: days}\nmodels: {library: {+materialized: view}}",
  "models/docs.md": "# Notes\n{% docs state -%}\nWhere it is:\n\n- out\n- back\n{%- enddocs %}\n",
  "models/people.sql": "{{ config(materialized='table', alias='members') }} select 1",
  "models/schema.yml": `models:
  - name: loans
    description: "One row: a loan, in {{ var('unit') }}.{# aside #}"
    data_tests:
      - dbt_utils.unique_combination_of_columns: {combination_of_columns: [member, state]}
    columns:
      - name: ID
        tests: [not_null, unique]
      - name: state
        description: '{{ doc("state") }}'
        data_tests:
          - accepted_values:
              arguments: {values: [out, back, "no", "007"]}
      - name: member
        tests:
          - relationships: {to: "ref('people')", field: id}
`,
  "dbt_packages/other/models/x.yml": "models: [{name: members, description: Not ours.}]",
  "target/x.yml": "\tnot YAML",
};
const LIBRARY_CATALOG = {
  "tables/loans.yaml": table("loans", "id state member"),
  "tables/members.yaml": table("members", "id"),
};
const LOANS = `name: loans
description: "One row: a loan, in days."
columns:
  - name: id
    unique: true
  - name: state
    description: |-
      Where it is:

      - out
      - back
    enum_values: [out, back, "no", "007"]
  - name: member
indexes:
  - columns: [member, state]
    unique: true
`;
const JOINS = `relationships:
  - from_table: loans
    from_column: member
    to_table: members
    to_column: id
    type: many-to-one
`;
const IMPORTED = {
  ...LIBRARY_CATALOG,
  "tables/loans.yaml": LOANS,
  "relationships/joins.yaml": JOINS,
};

describe("from a project's files", () => {
  test.each([
    ["as they are", (text: string) => text],
    ["with CRLF and a byte-order mark", (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
  ])("descriptions, values, keys and joins are merged once, %s", async (_, save) => {
    const place = catalog(LIBRARY_CATALOG);
    const files = Object.fromEntries(Object.entries(LIBRARY).map(([at, text]) => [at, save(text)]));

    expect(await importFiles(place, files)).toMatchObject({ findings: [], warnings: [] });
    expect(place.files()).toEqual(IMPORTED);
    expect(await importFiles(place, files)).toMatchObject({ changes: [], findings: [] });
    expect(place.files()).toEqual(IMPORTED);
  });

  test("a person's words stay and are reported at their line, and a draft gives way", async () => {
    const written = `# Ours.
name: loans # so named
columns:
  - {name: id, unique: false}
  - name: state
    description: Mine.
    enum_values: [out]
  - name: member
`.replaceAll("\n", "\r\n");
    const draft = "description: A guess.\ndescription_draft: true\n";
    const place = catalog({
      "tables/loans.yaml": written,
      "tables/members.yaml": table("members", "id", draft),
    });
    const { findings } = await importFiles(place, {
      ...LIBRARY,
      "models/people.yml": "models: [{name: people, description: Borrowers.}]",
    });

    expect(findings.map(({ line, message }) => `${line} ${message}`)).toEqual(
      containing("5 loans.id stays", "7 loans.state keeps its desc", "8 loans.state keeps its val"),
    );
    expect(place.read("tables/loans.yaml").replace(/description: "One.*\r\n/, "")).toBe(
      `${written}indexes:\r\n  - columns: [member, state]\r\n    unique: true\r\n`,
    );
    expect(place.read("tables/members.yaml")).toBe(
      table("members", "id", "description: Borrowers.\ndescription_draft: false\n"),
    );
  });

  test("nothing is added to the catalog's reach, and what is hidden is left alone", async () => {
    const files = {
      "tables/loans.yaml": `${table("loans", "a b password")}  - {name: c, hidden: true}\n`,
      "tables/staff.yaml": table("staff", "id", "hidden: true\n"),
    };
    const place = catalog(files);
    const { warnings } = await importFiles(place, {
      "schema.yml": `models:
  - {name: staff, description: Secret.}
  - {name: outside, description: Elsewhere.}
  - name: loans
    columns:
      - {name: a, tests: [relationships: {to: ref('outside'), field: id}]}
      - {name: b, tests: [relationships: {to: ref('staff'), field: id}]}
      - {name: c, description: Secret., tests: [accepted_values: {values: [x]}]}
      - {name: password, description: Secret.}
      - {name: d, description: Unlisted.}`,
    });

    expect(place.files()).toEqual(files);
    expect(warnings).toEqual(
      containing(
        "schema.yml:3: outside matches no table",
        "staff, which is hidden",
        "no such column of loans: d",
        "not in the catalog",
        "one end is hidden",
      ),
    );
  });

  test("what needs dbt, or holds only for some rows, is reported and left out", async () => {
    const place = catalog({ "tables/t.yaml": table("t", "a b c") });
    const { warnings } = await importFiles(place, {
      "schema.yml": `models:
  - name: t
    description: "In {{ env_var('HOME') }}"
    columns:
      - name: a
        description: "{{ doc('absent') }}"
        tests: [unique: {config: {where: a > 0}}, accepted_values: {values: "{{ var('v') }}"}]
      - name: b
        description: "{% if x %}y{% endif %}"
        tests: [unique: {severity: warn}, unique: {config: {enabled: false}}]
      - name: c
        description: "Like {% raw %}{{ this }}{% endraw %}"`,
    });

    expect(place.read("tables/t.yaml")).toBe(
      `${table("t", "a b c")}    description: Like {{ this }}\n`,
    );
    expect(warnings).toEqual(
      containing(
        ":3: left out a description: {{ env_var('HOME') }} needs dbt",
        "names no docs block",
        "only some rows",
        "no plain list",
        "{% if x %}",
        "allowed to fail",
      ),
    );
  });

  test("a test that dbt_project.yml may allow to fail states no fact", async () => {
    const place = catalog({ "tables/t.yaml": table("t", "a b") });
    const { warnings } = await importFiles(place, {
      "dbt_project.yml": "name: p\ndata_tests: {p: {+severity: warn}}",
      "models/schema.yml": `models:
  - name: t
    columns: [{name: a, tests: [unique]}, {name: b, tests: [unique: {severity: error}]}]`,
    });

    expect(place.read("tables/t.yaml")).toBe(`${table("t", "a b")}    unique: true\n`);
    expect(warnings).toEqual(containing("t.a, which dbt_project.yml may allow to fail"));
  });

  test("a version's own tests replace the model's, and it has the model's schema", async () => {
    const place = catalog({
      "tables/1.yaml": table("t_v1", "a", "schema: mart\n"),
      "tables/2.yaml": table("t_v2", "a", "schema: mart\n"),
      "tables/other.yaml": table("t_v1", "a", "schema: raw\n"),
    });
    await importFiles(place, {
      "schema.yml": `models:
  - name: t
    config: {schema: mart}
    tests: [unique: {column_name: a}]
    versions: [{v: 1}, {v: 2, tests: []}]`,
    });

    const keyed = Object.entries(place.files()).filter(([, text]) => text.includes("unique"));
    expect(keyed.map(([path]) => path)).toEqual(["tables/1.yaml"]);
  });

  test("versions are named, configured and ordered as dbt does it", async () => {
    const names = ["a_v1_5", "a_v1_25", "b", "b_old", "c_v1", "c_v2", "d"];
    const place = catalog(
      Object.fromEntries(names.map((name) => [`tables/${name}.yaml`, table(name, "id")])),
    );
    const { warnings } = await importFiles(place, {
      "dbt_project.yml": "name: p\nprofile: p",
      "models/a_v1.5.sql": "select 1 as id",
      "models/a_v1.25.sql": "select 1 as id",
      "models/b.sql": "{{ config(alias='b') }} select 1 as id",
      "models/first_b.sql": "{{ config(alias='b_old') }} select 1 as id",
      "models/c_v1.sql": "select 1 as id",
      "models/c_v2.sql": "select 1 as id",
      "models/d.sql": "select 1 as id",
      "models/schema.yml": `models:
  - {name: a, description: A, versions: [v: 1.5, v: 1.25]}
  - name: b
    description: B
    data_tests: [unique: {column_name: id}]
    versions: [{v: 1, defined_in: first_b, description: Old}, {v: 2, data_tests: null}]
  - name: c
    description: C
    config: {materialized: ephemeral}
    versions: [v: 1, {v: 2, config: {materialized: table}}]
  - name: d
    description: D
    versions: []
    columns: [{name: id, data_tests: [relationships: {to: "ref('a')", field: id}]}]`,
    });

    const texts = names.map((name) => place.read(`tables/${name}.yaml`));
    const descriptions = texts.map((text) => /description: (.*)/.exec(text)?.[1] ?? "none");
    expect(descriptions).toEqual(["A", "A", "B", "Old", "none", "C", "D"]);
    expect(names.filter((_, i) => texts[i].includes("unique"))).toEqual(["b", "b_old"]);
    expect(place.read("relationships/joins.yaml")).toContain("to_table: a_v1_5\n");
    expect(warnings).toEqual([]);
  });

  test("a test from a key to what refers to it is one-to-many", async () => {
    const place = catalog({ "tables/a.yaml": table("a", "id"), "tables/b.yaml": table("b", "a") });
    await importFiles(place, {
      "schema.yml": `models:
  - name: a
    columns: [{name: id, tests: [unique, relationships: {to: "ref('b')", field: a}]}]`,
    });

    expect(place.read("relationships/joins.yaml")).toContain("type: one-to-many");
  });

  test("a ref() finds a table that the project does not describe", async () => {
    const place = catalog(LIBRARY_CATALOG);
    await importFiles(place, {
      "schema.yml": `models:
  - name: loans
    columns: [{name: member, tests: [relationships: {to: "ref('crm', 'members')", field: id}]}]`,
    });

    expect(place.read("relationships/joins.yaml")).toBe(JOINS);
  });

  test("a model of another schema, with other columns, is not the catalog's table", async () => {
    const files = { "tables/loans.yaml": table("loans", "id state", "schema: app\n") };
    const place = catalog(files);
    const { warnings } = await importFiles(place, {
      "schema.yml": "models: [{name: loans, schema: mart, description: X, columns: [name: day]}]",
    });

    expect(warnings).toEqual(containing("mart.loans matches no table"));
    expect(place.files()).toEqual(files);
  });

  test("sources, seeds, snapshots and versions each find their own table", async () => {
    const names = ["RAW.ORDERS", "mart.orders", "mart.zones", "old.history", "mart.fees_v2"];
    const place = catalog(
      Object.fromEntries(
        [...names, "mart.users", "a.twin", "b.twin"].map((full) => {
          const [schema, name] = full.split(".");
          return [`tables/${full}.yaml`, table(name, "ID", `schema: ${schema}\n`)];
        }),
      ),
    );
    const { warnings } = await importFiles(place, {
      "schema.yaml": `sources:
  - name: shop
    schema: "{{ var('schema', 'raw') }}"
    tables:
      - {name: sales, identifier: orders, description: RAW.ORDERS}
      - {name: users, description: Not the model., columns: [name: uid]}
models:
  - name: orders
    description: mart.orders
    tests:
      - relationships: {column_name: id, to: "source('shop', 'sales')", field: id}
      - relationships: {column_name: id, to: "ref('fees')", field: id}
  - {name: fees, description: mart.fees_v2, versions: [v: 2]}
  - {name: twin, description: Either.}
seeds: [{name: zone_list, config: {alias: zones}, description: mart.zones}]
snapshots: [{name: history, description: old.history}]`,
    });

    for (const name of names) expect(place.read(`tables/${name}.yaml`)).toContain(`n: ${name}\n`);
    expect(place.read("relationships/joins.yaml").match(/(?<=to_table: ).*/g)).toEqual([
      "ORDERS",
      "fees_v2",
    ]);
    expect(warnings).toEqual(containing("several have its name", "raw.users matches no table"));
  });
});

test.each([
  { version: 4, attached: {} },
  { version: 12, attached: { attached_node: "model.library.loans" } },
])("a manifest of version $version gives what the files do", async ({ version, attached }) => {
  const model = (name: string, more: object) => ({
    [`model.library.${name}`]: { resource_type: "model", name, schema: "dev", ...more },
  });
  const check = (name: string, kwargs: object) => ({
    [`test.library.${name}`]: {
      resource_type: "test",
      config: { enabled: true, severity: "ERROR", where: null, error_if: "!= 0" },
      test_metadata: {
        name,
        kwargs: { model: "{{ get_where_subquery(ref('loans')) }}", ...kwargs },
      },
      ...attached,
    },
  });
  const manifest = {
    metadata: { dbt_schema_version: `https://schemas.getdbt.com/dbt/manifest/v${version}.json` },
    nodes: {
      ...check("unique", { column_name: "ID" }),
      ...check("unique_combination_of_columns", { combination_of_columns: ["member", "state"] }),
      ...check("accepted_values", { column_name: "state", values: ["out", "back", "no", "007"] }),
      ...check("relationships", {
        column_name: "member",
        to: "ref('library', 'people')",
        field: "id",
      }),
      ...model("people", { alias: "MEMBERS", package_name: "library" }),
      ...model("loans", {
        description: "One row: a loan, in days.",
        columns: { state: { name: "state", description: "Where it is:\n\n- out\n- back\n" } },
      }),
    },
    sources: {},
  };
  const place = catalog(LIBRARY_CATALOG);
  const folder = testFolder({ "manifest.json": JSON.stringify(manifest) });

  expect((await importFrom(place, join(folder, "manifest.json"))).warnings).toEqual([]);
  expect(place.files()).toEqual(IMPORTED);
});

test("in a target folder's manifest, a ref() means the package that dbt chose", async () => {
  const model = (alias: string) => ({ resource_type: "model", name: "people", alias });
  const nodes = {
    "model.other.people": model("strangers"),
    "model.ours.people": model("members"),
    "model.ours.loans": { resource_type: "model", name: "loans" },
    "test.ours.x": {
      attached_node: "model.ours.loans",
      column_name: "member",
      depends_on: { nodes: ["model.ours.people", "model.ours.loans"] },
      test_metadata: { name: "relationships", kwargs: { to: "ref('people')", field: "id" } },
    },
  };
  const place = catalog(LIBRARY_CATALOG);
  await importFiles(place, { "manifest.json": JSON.stringify({ nodes }) });

  expect(place.read("relationships/joins.yaml")).toBe(JOINS);
});

test.each(engines)("on $engine, check and sync agree with an import", async ({ create }) => {
  const { readerUrl } = await create(`
    CREATE TABLE members (id integer PRIMARY KEY);
    CREATE TABLE loans (id integer, state text, member integer, member_id integer);
    INSERT INTO loans VALUES (1, 'out', 1, 1)`);
  const place = workplace(readerUrl);
  await place.succeed("init");
  expect(place.read("relationships/joins.yaml")).toContain("inferred: true");
  await importFiles(place, {
    ...LIBRARY,
    "models/schema.yml": `${LIBRARY["models/schema.yml"]}      - name: member_id
        tests: [relationships: {to: ref('people'), field: id}]`,
  });
  const imported = place.files();

  expect(imported["relationships/joins.yaml"]).toContain("inferred: false");
  expect(imported["relationships/joins.yaml"]?.match(/from_table/g)).toHaveLength(2);
  expect(await place.findings()).toEqual([]);
  await place.succeed("sync");
  expect(place.files()).toEqual(imported);
});

describe("bad input writes nothing", () => {
  test.each([
    ["absent", undefined, /absent: No such file/],
    ["x.yml", "models:\n\t- name: loans", /x.yml:2:1: a tab/],
    ["x.yml", "models: {loans: {}}", /x.yml:1:9: "models" must be a list/],
    ["x.yml", "models: [description: x]", /"name" is missing/],
    ["x.yml", "version: 2", /describes no dbt model/],
    ["manifest.json", '{"nodes": {', /not a dbt manifest: the JSON is malformed/],
    ["manifest.json", "[".repeat(100_000), /nested too deeply/],
    ["catalog.json", '{"nodes": {}, "errors": null}', /not a dbt manifest/],
  ])("%s, case %#", async (name, text, message) => {
    const place = catalog(LIBRARY_CATALOG);
    const folder = testFolder(text === undefined ? {} : { [name]: text });
    const { status, stderr } = await place.run("import", "dbt", join(folder, name));

    expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringMatching(message) });
    expect(place.files()).toEqual(LIBRARY_CATALOG);
  });

  test("versions that multiply their model's columns past the limit", async () => {
    const many = (item: string) => Array.from({ length: 5000 }, (_, i) => item + i).join();
    const models = `models: [{name: t, columns: [${many("name: c")}], versions: [${many("v: ")}]}]`;
    const place = catalog(LIBRARY_CATALOG);

    const { stderr } = await place.run("import", "dbt", testFolder({ "schema.yml": models }));

    expect(stderr).toContain("expands to more than the limit of 256 MiB");
  });

  test("a manifest past the limit", async () => {
    const path = join(testFolder({ "manifest.json": "" }), "manifest.json");
    truncateSync(path, 600 * 2 ** 20);
    const { stderr } = await catalog(LIBRARY_CATALOG).run("import", "dbt", path);
    expect(stderr).toContain("limit of 512 MiB");
  });

  test("with no catalog, or another format, it says what to run", async () => {
    const project = testFolder(LIBRARY);
    expect(await runAssay(["catalog", "import", "dbt", project])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("assay catalog init"),
    });
    expect(await runAssay(["catalog", "import", project])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("the word dbt"),
    });
  });
});

test.skipIf(!hasShared("data/dbt-stripe"))("Fivetran's Stripe package is read", async () => {
  const place = catalog({ "tables/card.yaml": table("card", "id created", "schema: stripe\n") });
  await importFrom(place, sharedPath("data/dbt-stripe"));
  expect(place.read("tables/card.yaml")).toMatch(/name: created\n +description: Time at which/);
});
