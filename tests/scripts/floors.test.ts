import { join } from "node:path";
import { expect, test } from "vitest";
import { testFolder } from "../support/fixtures.ts";
import { repository } from "../support/paths.ts";
import { runProcess } from "../support/process.ts";

function checkFloors(files: Record<string, string>) {
  return runProcess(join(repository, "scripts/check-floors"), [testFolder(files)]);
}

test("includes that point down, sideways or at the system pass", async () => {
  const outcome = await checkFloors({
    "cli/main.c": '#include <stdio.h>\n#include "web/api/chat.h"\n',
    "agent/sql/guard.c": '#include "agent/sql/guard.h"\n#include "agent/db/db.h"\n',
    "web/http/server.c": '#include <llhttp.h>\n#include "base/str.h"\n#include "web/http/x.h"\n',
    "catalog/yaml.h": "#include <yaml.h>\n",
    "tests/unit/str_test.c": '#include "cli/main.h"\n',
  });
  expect(outcome).toEqual({ status: 0, stdout: "", stderr: "" });
});

test.each([
  ["base/str.c", '#include "catalog/catalog.h"', "catalog is above base"],
  ["agent/db/pool.h", '#include "agent/sql/guard.h"', "agent/sql is above agent/db"],
  ["sandbox/worker/grep.c", " #  include <cli/main.h>", "cli is above sandbox"],
  ["web/http/server.c", '#include "agent/db/db.h"', "web/http may include only base"],
  ["agent/turn/turn.c", '#include "web/http/sse.h"', "web/http is above agent/turn"],
  ["agent/turn/turn.c", "#include <curl/curl.h>", "agent/turn knows no HTTP"],
  ["base/str.h", '#include "str.h"', "write it from the root"],
  ["base/str.c", '#include "../cli/main.h"', "write it from the root"],
  ["base/str.c", '#include "base/../cli/main.h"', "write it from the root"],
  ["base/str.c", '#include "tests/help.h"', "it is on no floor"],
])("%s may not have %s", async (file, line, reason) => {
  const { status, stdout } = await checkFloors({ [file]: `\n${line}\n`, "tests/help.h": "" });
  expect(status).toBe(1);
  expect(stdout).toContain(`${file}:2: `);
  expect(stdout).toContain(reason);
});

test("a new folder must be given a floor", async () => {
  const { status, stdout } = await checkFloors({ "agent/new/thing.c": "" });
  expect(status).toBe(1);
  expect(stdout).toContain("agent/new/thing.c: is on no floor");
});
