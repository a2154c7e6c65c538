/** The programs that users get, as readelf shows them. */
import { join } from "node:path";
import { expect, test } from "vitest";
import { repository } from "../support/paths.ts";
import { runProcess } from "../support/process.ts";

test.each(["assay", "assay-jail", "assay-sqlite", "assay-xlsx"])("%s is hardened", async (name) => {
  const { stdout } = await runProcess(
    "readelf",
    ["--wide", "--program-headers", "--dynamic", "--dyn-syms", join(repository, "build", name)],
    { env: { PATH: process.env.PATH } },
  );

  expect(stdout, "position independent").toMatch(/\(FLAGS_1\).* PIE/);
  expect(stdout, "read-only relocations").toContain("GNU_RELRO");
  expect(stdout, "bound at start").toContain("BIND_NOW");
  expect(stdout, "a stack that cannot be run").toMatch(/GNU_STACK.* RW /);
  expect(stdout, "stack protector").toContain("__stack_chk_fail");
  expect(stdout, "fortified").toContain("__vsnprintf_chk");
  expect(stdout).not.toMatch(/TEXTREL|RPATH|RUNPATH/);
});
