/** `assay user` and `assay token`, beside a running server. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import { signIn, withToken } from "../support/accounts.ts";
import { runAssay, startAssay } from "../support/assay.ts";
import { testFolder, testServer } from "../support/fixtures.ts";
import { binary } from "../support/paths.ts";

const password = " pässword, with spaces ";
const PATIENT = { timeout: 15_000 };

function commandsIn(home: string) {
  return async (line: string, input?: string) => {
    const { status, stdout, stderr } = await runAssay(line.split(" "), { home, input });
    expect(status, stderr).toBe(0);
    return stdout;
  };
}

test("users and tokens are managed while the server runs", async () => {
  const home = testFolder();
  const [server, assay] = [await testServer({ home }), commandsIn(home)];

  await assay("user add Ada --role editor --sources a,b --budget 900", `\uFEFF${password}\r\n`);
  const session = await signIn(server, { name: "ada", password });
  const ada = withToken(server, (await assay("token create ada --label ci")).trim());
  expect((await ada.get("/api/me")).body).toMatchObject({ role: "editor", sources: ["a", "b"] });
  expect(await assay("user list")).toMatch(/^ada +editor; sources a, b; 900 tokens a day\n$/);
  expect(JSON.parse(await assay("token list --json"))).toEqual((await ada.get("/api/tokens")).body);

  await assay("user set ada --sources * --budget default --password", "another long password");
  await expect.poll(async () => (await session.get("/api/me")).status, PATIENT).toBe(401);
  expect((await ada.get("/api/me")).body).toMatchObject({ sources: null, dailyTokens: null });

  await assay(`token revoke ${(await assay("token list")).split(" ")[0]}`);
  await expect.poll(async () => (await ada.get("/api/me")).status, PATIENT).toBe(401);

  await assay("user remove ada");
  expect((await server.get("/api/users")).body).toEqual({ users: [] });
  expect((await server.get("/api/audit")).body.entries[0]).toMatchObject({
    action: "user.remove",
    subject: "ada",
    via: "cli",
  });
});

test.each([
  ["user add ada", "", "--no-password", 1],
  ["user add ada", "two lines of\npassword text\n", "one line", 1],
  ["user add ada swordfish-swordfish", "", "standard input", 2],
  ["user set ada --password=swordfish-swordfish", "", "takes no value", 2],
  ["user set ada --disable --enable", "", "together", 2],
  ["user add ada --role admin", "", "administrator", 1],
  ["user set ada --disable", "", "no user ada", 1],
  ["token revoke assay_swordfish", "", "no token with that id", 1],
])("%s with the input %j fails", async (line, input, cause, expected) => {
  const { status, stderr } = await runAssay(line.split(" "), { input });

  expect([status, stderr]).toEqual([expected, expect.stringContaining(cause)]);
  expect(stderr).not.toContain("swordfish");
});

test("a password is typed twice at a terminal, and not shown", async () => {
  const env = { PATH: "/usr/bin:/bin", HOME: testFolder(), ASSAY: binary };
  const terminal = spawn("script", ["-qec", '"$ASSAY" user add ada', "/dev/null"], { env });
  let shown = "";
  terminal.stdout.setEncoding("utf8").on("data", (text: string) => {
    shown += text;
    if (/(Password|Again): $/.test(shown)) terminal.stdin.write(`${password}\n`);
  });

  await once(terminal, "close");

  expect(shown).toBe("Password: \r\nAgain: \r\nAdded ada (viewer).\r\n");
});

test("once an administrator exists, the server makes no token", async () => {
  const home = testFolder();
  await commandsIn(home)("user add ada --role administrator --no-password");

  const { child, output, ended } = startAssay(["serve"], { home });
  await expect.poll(() => output.stdout, PATIENT).toContain("Sign in");
  child.kill();

  expect(await ended).toMatchObject({ status: 0, stdout: expect.not.stringContaining("token=") });
});
