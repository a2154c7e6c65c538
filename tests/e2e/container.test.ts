/** What the image and the packages ask of the command line. */
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { runAssay, startServer } from "../support/assay.ts";
import { testFolder } from "../support/fixtures.ts";
import { freePort, listenOnLoopback } from "../support/ports.ts";

function containerSettings(home: string): Record<string, string> {
  return {
    ASSAY_CONTAINER: "true",
    ASSAY_STORE: `sqlite:${home}/chosen.db`,
    ASSAY_TOKEN: "a-token-for-this-test",
    ASSAY_SECRET_KEY: "a-key-that-is-long-enough-for-this-test",
  };
}

test.each([
  "ASSAY_STORE",
  "ASSAY_TOKEN",
  "ASSAY_SECRET_KEY",
  "ASSAY_STORE, ASSAY_TOKEN, ASSAY_SECRET_KEY",
])("a container does not serve without %s", async (missing) => {
  const home = testFolder();
  const env = containerSettings(home);
  for (const name of missing.split(", ")) env[name] = "";

  const { status, stderr } = await runAssay(["serve"], { env, home });

  expect(status).toBe(1);
  expect(stderr).toContain(`not set: ${missing};`);
  expect(existsSync(join(home, "chosen.db")) || existsSync(join(home, "state"))).toBe(false);
});

test("in a container, other commands need a store only if they would write one", async () => {
  const env = { ASSAY_CONTAINER: "true", ASSAY_STORE: "" };

  const adding = await runAssay(["user", "add", "ada", "--no-password"], { env });

  expect(adding.stderr).toContain("not set: ASSAY_STORE;");
  expect((await runAssay(["sql", "SELECT 1"], { env })).status).toBe(0);
});

test("health follows the server, and goes past a proxy", async () => {
  const home = testFolder();
  const server = await startServer({ env: containerSettings(home), home });
  onTestFinished(() => server.stop());
  const env = {
    ASSAY_HOST: "0.0.0.0",
    PORT: String(server.port),
    http_proxy: `http://127.0.0.1:${await freePort()}`,
  };

  expect(await runAssay(["health"], { env })).toMatchObject({ status: 0, stdout: "ok\n" });
  await server.stop();
  expect(await runAssay(["health"], { env })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("no answer from"),
  });
});

test("health fails on a 503", async () => {
  const server = createServer((_request, response) => response.writeHead(503).end());
  const env = { PORT: String(await listenOnLoopback(server)) };

  const outcome = await runAssay(["health"], { env });

  await once(server.close(), "close");
  expect(outcome).toMatchObject({ status: 1, stderr: expect.stringContaining("answered 503") });
});

async function complete(line: string): Promise<string[]> {
  const { stdout } = await runAssay(["--complete", ...line.split(" ")]);
  return stdout.match(/^[^\t\n]+/gm) ?? [];
}

test.each([
  ["cat", ["catalog"]],
  ["token ", ["create", "list", "revoke"]],
  ["user add ada --ro", ["--role"]],
  ["sql --max-row", ["--max-rows"]],
  ["serve --js", []],
  ["serve --log-format ", ["text", "json"]],
  ["serve --approval=a", ["--approval=always"]],
  ["serve --config ", []],
  ["nothing --", []],
])("completes '%s'", async (line, offers) => {
  expect(await complete(line)).toEqual(offers);
});

test("completion offers every flag that the help lists", async () => {
  const { stdout } = await runAssay(["serve", "--help"]);

  const listed = stdout.match(/(?<=^ {2})--[a-z-]+/gm)!;
  expect((await complete("serve -")).sort()).toEqual([...listed, "--help"].sort());
});
