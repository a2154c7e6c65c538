/** Uses what scripts/test-packages has built, each in a root of its own. */
import { once } from "node:events";
import { appendFileSync, existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { repository } from "../support/paths.ts";
import { listenOnLoopback } from "../support/ports.ts";
import { createDatabase } from "../support/postgres.ts";
import { type Environment, type RunningProcess, startProcess } from "../support/process.ts";
import { expectStoredTurn, expectWholeTurn, type Launcher, serve, TOKEN } from "./turn.ts";

const UNIT = "/lib/systemd/system/assay.service";
const roots = process.env.ASSAY_TEST_ROOTS!;

function assignments(env: Environment): string[] {
  return Object.entries(env).map(([name, value]) => `${name}=${value}`);
}

function startIn(root: string, command: string[]): RunningProcess {
  return startProcess(join(import.meta.dirname, "in-root"), [join(roots, root), ...command]);
}

/** Signals the process 1 that was started, as a container engine does. */
function signalInit({ child, ended }: RunningProcess, signal: NodeJS.Signals) {
  const init = readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, "utf8");
  expect(readFileSync(`/proc/${parseInt(init)}/status`, "utf8")).toMatch(/^NSpid:.*\s1$/m);
  process.kill(parseInt(init), signal);
  return ended;
}

describe("the image", () => {
  const dockerfile = readFileSync(join(repository, "Dockerfile"), "utf8");
  const instruction = (name: string) =>
    [...dockerfile.matchAll(new RegExp(`^${name} (.*)$`, "gm"))].map(([, rest]) => rest);
  const credentials = {
    ASSAY_TOKEN: TOKEN,
    ASSAY_SECRET_KEY: "a-key-that-is-long-enough-for-this-test",
  };

  /** As the Dockerfile says, with a read-only root, no capabilities and no user namespaces. */
  function container(...mounts: string[]): Launcher {
    const [uid, gid] = instruction("USER")[0].split(":");
    return (args, env) =>
      startProcess("setpriv", [
        ...[`--reuid=${uid}`, `--regid=${gid}`, "--clear-groups", "--pdeathsig=KILL", "bwrap"],
        ...["--unshare-user", "--disable-userns", "--cap-drop", "ALL"],
        ...["--unshare-pid", "--as-pid-1", "--die-with-parent"],
        ...["--ro-bind", join(roots, "builder/image"), "/", "--proc", "/proc", "--dev", "/dev"],
        ...[...mounts, "--chdir", instruction("WORKDIR")[0], "--clearenv"],
        ...[...instruction("ENV"), ...assignments(env)].flatMap((assignment) => [
          "--setenv",
          ...assignment.split(/=(.*)/, 2),
        ]),
        ...JSON.parse(instruction("ENTRYPOINT")[0]),
        ...args,
      ]);
  }
  const withTmp = container("--tmpfs", "/tmp");

  async function settings(): Promise<Environment> {
    const store = await createDatabase();
    onTestFinished(() => store.drop());
    return { ...credentials, ASSAY_STORE: store.url };
  }

  test("says what to set, and does not start", async () => {
    const { status, stderr } = await withTmp(["serve"], {}).ended;

    expect(status).toBe(1);
    expect(JSON.stringify(JSON.parse(stderr))).toMatch(/ASSAY_STORE.*ASSAY_TOKEN.*SECRET_KEY/);
  });

  test("serves a turn that the next instance has, logs JSON and obeys signals", async () => {
    const env = { ...(await settings()), ASSAY_TIMEZONE: "Asia/Tokyo" };
    const first = await serve(withTmp, env);
    await expectWholeTurn(first, "first");
    expect((await first.get("/api/status")).jail).toMatchObject({
      seccomp: true,
      namespaces: false,
    });

    const { status, stdout, stderr } = await signalInit(first.running, "SIGTERM");
    expect(status).toBe(0);
    for (const line of (stdout + stderr).trim().split("\n")) JSON.parse(line);

    const second = await serve(withTmp, env);
    await expectStoredTurn(second, "first");
    expect((await signalInit(second.running, "SIGINT")).status).toBe(0);
  });

  test("keeps an SQLite store on a volume", async () => {
    const volume = ["--bind", join(roots, "builder/image/var/lib/assay"), "/var/lib/assay"];
    const env = { ...credentials, ASSAY_STORE: "sqlite:/var/lib/assay/store.db" };
    const launch = container("--tmpfs", "/tmp", ...volume);

    for (const use of [expectWholeTurn, expectStoredTurn]) {
      const server = await serve(launch, env);
      await use(server, "kept");
      await signalInit(server.running, "SIGTERM");
    }
  });

  test("obeys SIGTERM while it waits for its store", async () => {
    const silent = createServer();
    onTestFinished(() => void silent.close());
    const ASSAY_STORE = `postgres://assay@127.0.0.1:${await listenOnLoopback(silent)}/assay`;
    const running = withTmp(["serve"], { ...credentials, ASSAY_STORE });
    await once(silent, "connection");

    expect((await signalInit(running, "SIGTERM")).status).toBe(143);
  });

  test("with nothing writable, the demo says so and a database works", async () => {
    const env = await settings();
    const demo = await container()(["serve"], env).ended;
    expect(demo.stderr).toMatch(/cannot make the demo shop.*XDG_CACHE_HOME/);

    const source = await createDatabase({ sql: "CREATE TABLE t AS SELECT 42 AS n" });
    onTestFinished(() => source.drop());
    const server = await serve(container(), { ...env, DATABASE_URL: source.url });
    const body = JSON.stringify({ sql: "SELECT n FROM t" });
    const reply = await server.fetch("/api/sql", { method: "POST", body });
    expect(await reply.json()).toMatchObject({ rows: [["42"]] });
    await signalInit(server.running, "SIGTERM");
  });
});

test("installed from a clone, it serves an ordinary user elsewhere", async () => {
  const asNobody = "setpriv --reuid=nobody --regid=nogroup --clear-groups";
  const script = `mount -t tmpfs hidden /srv; mount -t tmpfs home /home; cd /home
    exec ${asNobody} assay "$@"`;
  const launch: Launcher = (args, env) =>
    startIn("builder", ["HOME=/home", ...assignments(env), "sh", "-ec", script, "sh", ...args]);

  const server = await serve(launch);

  await expectWholeTurn(server, "installed");
  await signalInit(server.running, "SIGTERM");
});

test("the .deb serves, and keeps the store through an upgrade, removal and purge", async () => {
  const file = (path: string) => join(roots, "server", path);
  const settingsFile = file("etc/assay/assay.env");
  const shell = async (script: string) => {
    const command = ["DEBIAN_FRONTEND=noninteractive", "sh", "-ec", script];
    const { status, stdout, stderr } = await startIn("server", command).ended;
    expect(status, stdout + stderr).toBe(0);
    return stdout + stderr;
  };
  const install = (deb: string) => shell(`apt-get install -qq --no-install-recommends ${deb}`);
  const withService = async (use: typeof expectWholeTurn) => {
    const server = await serve((args, env) => {
      if (args[0] === "serve") appendFileSync(settingsFile, assignments(env).join("\n") + "\n");
      return startIn("server", ["assay-service", ...args]);
    });
    await use(server, "kept");
    expect((await signalInit(server.running, "SIGTERM")).status).toBe(0);
  };

  await shell("apt-get update -qq");
  await install("/root/assay.deb");
  expect(statSync(settingsFile).mode & 0o777).toBe(0o640);
  await withService(expectWholeTurn);
  expect(await shell("stat -c %U /var/lib/assay/store.db")).toBe("assay\n");

  const edited = readFileSync(settingsFile, "utf8");
  await shell("dpkg-deb --raw-extract /root/assay.deb /root/next");
  const control = file("root/next/DEBIAN/control");
  writeFileSync(control, readFileSync(control, "utf8").replace(/^Version: .*/m, "$&+1"));
  await shell("dpkg-deb -Znone --build /root/next /root/next.deb");
  await install("/root/next.deb");
  await shell("apt-get remove -qq assay");
  expect(existsSync(file("usr/bin/assay"))).toBe(false);
  expect(readFileSync(settingsFile, "utf8")).toBe(edited);

  await shell("apt-get purge -qq assay");
  expect(existsSync(settingsFile)).toBe(false);
  await install("/root/assay.deb");
  await withService(expectStoredTurn);

  // The unit's own command and user, with a line that systemd's reader would skip.
  appendFileSync(settingsFile, "export ASSAY_MAX_ROWS=2 # Few.\r\n");
  const [, program] = /^ExecStart=(\S+) serve$/m.exec(await shell(`cat ${UNIT}`))!;
  const asService = `setpriv --reuid=assay --regid=assay --clear-groups ${program}`;
  expect(await shell(`${asService} sql 'SELECT id FROM orders'`)).toContain("(2 rows)");

  await install("systemd");
  expect(await shell("systemd-analyze verify --man=no assay.service")).toBe("");
  expect(await shell("systemctl is-enabled assay")).toBe("enabled\n");
});
