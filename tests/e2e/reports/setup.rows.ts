/** A setting that is wrong is named, with its remedy and without its secret, however one asks. */
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { runAssay, startServer } from "../../support/assay.ts";
import { type MockModel, startModel } from "../../support/model.ts";
import { freePort } from "../../support/ports.ts";
import { uniqueName } from "../../support/postgres.ts";
import type { Environment } from "../../support/process.ts";
import { ASKERS } from "./askers.ts";
import type { Engine } from "./engines.ts";
import { INTERFACES } from "./interfaces.ts";
import { onEngines, type Site, sites } from "./site.ts";

const PASSWORD = "p@ss:w/rd#1é";
const WRONG_SECRET = "wr@ng:se/cret#2";
const ANY_PART_OF_IT = /wr(@|%40)|ng(:|%3A)se|cret(#|%23)/;

const WITHOUT_MODEL = INTERFACES.filter(({ name }) => /sql|MCP|CSV in full/.test(name));

/** For a group's tests: an engine's Assay, started again with some settings changed. */
function useChanged(
  engine: Engine,
  change: (site: Site) => Environment | Promise<Environment>,
): () => Site {
  let site: Site;
  beforeAll(async () => {
    const env = { ...sites[engine].env, ...(await change(sites[engine])) };
    site = { ...sites[engine], env, server: await startServer({ env }) };
  });
  afterAll(async () => {
    await site.server.stop();
    expect(JSON.stringify(site.server.output)).not.toMatch(ANY_PART_OF_IT);
  });
  return () => site;
}

function expectNamed(told: string | undefined, cause: RegExp): void {
  expect(told).toMatch(cause);
  expect(told).not.toMatch(ANY_PART_OF_IT);
}

function isNamedToAskers(site: () => Site, cause: RegExp): void {
  for (const [name, ask] of ASKERS)
    test.concurrent(name, async () => {
      const { failed, text } = await ask(site(), "Hello");
      expect(failed).toBe(true);
      expectNamed(text, cause);
      expect(text.trim(), "a cause and a remedy").toMatch(/^.*(\n.*)?$/);
    });

  test.concurrent("assay doctor", async () => {
    const { status, stdout, stderr } = await runAssay(["doctor"], site());
    expect(status).toBe(1);
    expectNamed(stdout + stderr, cause);
  });
}

function isNamedEverywhere(site: () => Site, cause: RegExp): void {
  isNamedToAskers(site, cause);
  for (const { name, see } of WITHOUT_MODEL)
    test.concurrent(name, async () => expectNamed((await see(site(), "SELECT 1")).error, cause));
}

/** The URL of a new account that has PASSWORD, with this one written into it as it stands. */
async function signingIn({ engine, database }: Site, password: string): Promise<Environment> {
  const user = uniqueName("guarded");
  await database!.query(
    engine === "postgres"
      ? `CREATE ROLE ${user} LOGIN PASSWORD '${PASSWORD}' IN ROLE needs_password;
         GRANT SELECT ON orders TO ${user}`
      : `CREATE USER ${user} IDENTIFIED BY '${PASSWORD}'; GRANT SELECT ON orders TO ${user}`,
  );
  return { DATABASE_URL: database!.urlFor(user).replace("@", `:${password}@`) };
}

describe("Set-up fails mutely", () => {
  describe("a wrong key", () => {
    const site = useChanged("sqlite", () => ({ ANTHROPIC_API_KEY: WRONG_SECRET }));
    isNamedToAskers(site, /key[^]*ANTHROPIC_API_KEY/);
  });

  describe("a wrong model name", () => {
    let model: MockModel;
    afterAll(() => model.stop());
    const site = useChanged("sqlite", async () => {
      model = await startModel();
      model.always({ fail: { status: 404, message: "model: no-such-model" } });
      return { ...model.env, ASSAY_MODEL: "no-such-model" };
    });
    isNamedToAskers(site, /no-such-model[^]*ASSAY_MODEL/);
  });

  describe("a wrong port for the model", () => {
    const site = useChanged("sqlite", async () => ({
      ANTHROPIC_BASE_URL: `http://me:${encodeURIComponent(WRONG_SECRET)}@127.0.0.1:${await freePort()}`,
    }));
    isNamedToAskers(site, /127\.0\.0\.1:\d+[^]*ANTHROPIC_BASE_URL/);
  });

  describe("a wrong port or file for the database", () => {
    onEngines((engine) => {
      const site = useChanged(engine, async ({ env }) => ({
        DATABASE_URL: env
          .DATABASE_URL!.replace(/:\d+\//, `:${await freePort()}/`)
          .replace("@", `:${WRONG_SECRET}@`)
          .replace(/reports\.db$/, "missing.db"),
      }));
      const cause = {
        postgres: /127\.0\.0\.1.*\d{4}[^]*DATABASE_URL/,
        sqlite: /missing\.db[^]*DATABASE_URL/,
        mariadb: /127\.0\.0\.1.*\d{4}[^]*DATABASE_URL/,
        remote: /127\.0\.0\.1:\d{4}[^]*Check the URL's scheme, host and port/,
      };
      isNamedEverywhere(site, cause[engine]);
    });
  });

  describe("a wrong password or token", () => {
    onEngines(
      (engine) => {
        const site = useChanged(engine, async (usual) =>
          engine === "remote" ? { ASSAY_MCP_TOKEN: WRONG_SECRET } : signingIn(usual, WRONG_SECRET),
        );
        const cause = engine === "remote" ? /token[^]*ASSAY_MCP_TOKEN/ : /password[^]*DATABASE_URL/;
        isNamedEverywhere(site, cause);
      },
      { sqlite: "It has no accounts" },
    );
  });

  describe("a right password with @ : / #", () => {
    onEngines(
      (engine) => {
        test.concurrent.each([
          ["as it is", PASSWORD],
          ["escaped", encodeURIComponent(PASSWORD)],
        ])("%s", async (_, written) => {
          const env = await signingIn(sites[engine], written);
          const { stdout, stderr } = await runAssay(["sql", "SELECT total FROM orders"], { env });
          expect(stdout, stderr).toMatch(/\b50\n/);
        });
      },
      { sqlite: "It has no accounts", remote: "Its token is not part of the URL" },
    );
  });
});
