import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repository } from "../support/paths.ts";
import { runProcess, startProcess } from "../support/process.ts";

const script = join(repository, "scripts/with-postgres");
const REPORT = `psql "$ASSAY_TEST_POSTGRES" -XAtc 'SHOW data_directory' && echo "$ASSAY_TEST_POSTGRES"`;

async function expectGone(report: string) {
  const [folder, url] = report.split("\n");
  expect(folder).toMatch(/^\/tmp\/assay-postgres\./);
  expect(existsSync(folder)).toBe(false);
  expect((await runProcess("pg_isready", ["--dbname", url])).stdout).toContain("no response");
}

test("returns the command's status, and leaves nothing behind", async () => {
  const { status, stdout } = await runProcess(script, ["sh", "-c", `${REPORT}; exit 7`]);
  expect(status).toBe(7);
  await expectGone(stdout);
});

test("cleans up when it is terminated", async () => {
  const { child, output, ended } = startProcess(script, ["sh", "-c", `${REPORT}; exec sleep 600`]);
  await expect.poll(() => output.stdout).toContain("postgres://");
  child.kill("SIGTERM");
  expect((await ended).status).toBe(143);
  await expectGone(output.stdout);
});
