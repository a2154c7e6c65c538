/** The official suite's client scenarios that need no tool of the suite's own to be called. */
import { join } from "node:path";
import { expect, test } from "vitest";
import { testFolder } from "../support/fixtures.ts";
import { binary, repository } from "../support/paths.ts";
import { runProcess } from "../support/process.ts";

const SUITE = join(repository, "node_modules/@modelcontextprotocol/conformance/dist/index.js");

test.each([
  ["initialize", "2025-11-25"],
  ["request-metadata", "2026-07-28"],
  ["http-standard-headers", "2026-07-28"],
])("%s", async (scenario, version) => {
  // The suite's servers offer no database, so the command fails once it has listed their tools.
  const home = testFolder({ client: `DATABASE_URL="mcp+$1" "${binary}" catalog init || true` });
  const { status, stdout, stderr } = await runProcess(
    process.execPath,
    [SUITE, "client", "--command=sh client", `--scenario=${scenario}`, `--spec-version=${version}`],
    { cwd: home, env: { HOME: home, PATH: "/usr/bin:/bin", NO_COLOR: "1" } },
  );
  expect(stdout + stderr).toMatch(/Passed: [1-9]\d*\/\d+, 0 failed, 0 warnings/);
  expect(status).toBe(0);
});
