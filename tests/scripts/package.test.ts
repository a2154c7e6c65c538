/** The optimised build, installed and packaged. scripts/test-packages goes further, as root. */
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectWholeTurn, type Launcher, serve } from "../packages/turn.ts";
import { testFolder } from "../support/fixtures.ts";
import { repository } from "../support/paths.ts";
import { runProcess, startProcess } from "../support/process.ts";

const build = join(repository, "build");

async function output(program: string, ...args: string[]): Promise<string> {
  const { status, stdout, stderr } = await runProcess(program, args);
  expect(status, stderr).toBe(0);
  return stdout;
}

function launcherIn(prefix: string): Launcher {
  const home = testFolder();
  return (args, env) =>
    startProcess(join(prefix, "bin/assay"), args, {
      env: { PATH: "/usr/bin:/bin", HOME: home, ...env },
      cwd: home,
    });
}

test("installed to a prefix, it serves a turn and bash completes it", async () => {
  const prefix = join(testFolder(), "my prefix");
  await output("cmake", "--install", build, "--prefix", prefix);

  expect(readdirSync(join(prefix, "bin"))).toEqual(["assay"]);
  expect(readdirSync(join(prefix, "share/assay"))).toEqual([
    "readonly-function.sql",
    "readonly-role.sql",
  ]);
  await expectWholeTurn(await serve(launcherIn(prefix)), "installed");

  const script = `source "$0/share/bash-completion/completions/assay"
    COMP_WORDS=(assay serve --approval = al) COMP_CWORD=4
    _assay "$0/bin/assay" al; echo "\${COMPREPLY[@]}"`;
  expect(await output("bash", "-c", script, prefix)).toBe("always\n");
});

test("the .deb names its libraries, and its files serve a turn", async () => {
  const folder = testFolder();
  await output("cpack", "--config", join(build, "CPackConfig.cmake"), "-B", folder);
  const deb = join(
    folder,
    readdirSync(folder).find((name) => name.endsWith(".deb"))!,
  );
  await output("dpkg-deb", "--extract", deb, folder);

  const depends = await output("dpkg-deb", "--field", deb, "Depends");
  for (const name of ["libpq5", "libseccomp2", "libsqlite3-0", "tzdata"])
    expect(depends).toContain(name);
  for (const path of [
    "lib/systemd/system/assay.service",
    "usr/share/doc/assay/copyright",
    "usr/share/doc/assay/changelog.gz",
  ])
    expect(existsSync(join(folder, path)), path).toBe(true);
  const manual = await output("zcat", join(folder, "usr/share/man/man1/assay.1.gz"));
  expect(manual).toMatch(/assay catalog init[^]*\\-\\-describe[^]*ASSAY_MAX_ROWS=1000/);
  await expectWholeTurn(await serve(launcherIn(join(folder, "usr"))), "unpacked");
});
