/** Each command's output and exit status. */
import { describe, expect, test } from "vitest";
import { runAssay } from "../support/assay.ts";
import { testFolder, testModel, testServer } from "../support/fixtures.ts";
import { MODEL_KEY, sqlCall } from "../support/model.ts";
import { freePort } from "../support/ports.ts";
import { REVENUE_ROWS, REVENUE_SQL, revenueChartCall, useShop } from "../support/shop.ts";

const shop = useShop();
const COMMANDS = ["serve", "ask", "sql", "sh", "doctor"];

function run(args: string[], env = {}, input?: string) {
  return runAssay(args, { env: { ...shop.env(), ...env }, input });
}

describe("usage", () => {
  test("--help lists the commands, and --version gives one", async () => {
    const help = await run(["--help"]);

    expect(help.status).toBe(0);
    for (const command of COMMANDS)
      expect(help.stdout).toMatch(new RegExp(`^\\s+${command}\\b`, "m"));
    expect(await run(["--version"])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/\d+\.\d+\.\d+/),
    });
  });

  test.each(COMMANDS)("%s --help works whatever the settings", async (command) => {
    expect(await run([command, "--help"], { DATABASE_URL: "nonsense" })).toMatchObject({
      status: 0,
      stdout: expect.stringContaining(`assay ${command}`),
      stderr: "",
    });
  });

  test.each([
    [[], /serve/],
    [["docter"], /docter[^]*doctor/],
    [["ask"], /question/i],
    [["sql"], /statement/i],
    [["sh"], /command/i],
    [["sql", "--jsn", "SELECT 1"], /--jsn/],
    [["serve", "--port"], /--port/],
    [["serve", "--port", "70000"], /70000|65535/],
    [["doctor", "extra"], /extra|argument/],
  ])("%j exits with 2", async (args, message) => {
    expect(await run(args)).toMatchObject({
      status: 2,
      stdout: "",
      stderr: expect.stringMatching(message),
    });
  });
});

test("a flag beats the environment, which beats assay.yaml", async () => {
  const cwd = testFolder({ "assay.yaml": "\ufeff# Mine\r\nmax_rows: 1\r\n" });
  const rowCount = async (env: object, ...flags: string[]) => {
    const args = ["sql", "--json", ...flags, "SELECT id FROM orders"];
    return JSON.parse((await runAssay(args, { cwd, env: { ...shop.env(), ...env } })).stdout).rows
      .length;
  };

  expect(await rowCount({})).toBe(1);
  expect(await rowCount({ ASSAY_MAX_ROWS: "2" })).toBe(2);
  expect(await rowCount({ ASSAY_MAX_ROWS: "2" }, "--max-rows", "3")).toBe(3);
});

describe("sql", () => {
  test("prints a table", async () => {
    const { status, stdout } = await run(["sql", REVENUE_SQL]);

    expect(status).toBe(0);
    expect(stdout).toMatch(/month.*revenue[^]*2026-01-01.*120\.00[^]*2026-03-01.*1207\.25/);
  });

  test("--json prints what the route returns", async () => {
    const server = await testServer({ env: shop.env() });
    for (const [sql, status] of [
      [REVENUE_SQL, 0],
      ["SELECT totl FROM orders", 1],
    ] as const) {
      const outcome = await run(["sql", sql, "--json"]);
      const { body } = await server.post("/api/sql", { sql });

      expect(outcome.status).toBe(status);
      expect({ ...JSON.parse(outcome.stdout), ms: 0 }).toEqual({ ...body, ms: 0 });
    }
  });

  test("- reads a file as an editor on Windows saves it", async () => {
    const { stdout } = await run(
      ["sql", "--json", "-"],
      {},
      `\ufeff-- Monthly\r\n${REVENUE_SQL};\r\n`,
    );
    expect(JSON.parse(stdout).rows).toEqual(REVENUE_ROWS);
  });

  test("keeps a cell's control characters from the terminal", async () => {
    const { stdout } = await run(["sql", "SELECT 'a' || chr(27) || '[2Jb' AS cell"]);

    expect(stdout).toContain("[2Jb");
    expect(stdout).not.toContain("\x1b");
  });

  test("refuses a write with status 1", async () => {
    expect(await run(["sql", "DELETE FROM orders"])).toMatchObject({
      status: 1,
      stdout: "",
      stderr: expect.stringMatching(/DELETE|read-only|SELECT/),
    });
    expect(await shop.database().query("SELECT count(*) FROM orders")).toEqual([["5"]]);
  });

  test("uses the demo shop from any folder when no database is set", async () => {
    const { stdout } = await runAssay(["sql", "--json", "SELECT count(*) FROM orders"]);
    expect(Number(JSON.parse(stdout).rows[0][0])).toBeGreaterThan(100);
  });
});

describe("sh", () => {
  test("has the command's output and exit status", async () => {
    expect(await run(["sh", "grep -rl placed_on tables | wc -l"])).toEqual({
      status: 0,
      stdout: "1\n",
      stderr: "",
    });
    expect(await run(["sh", "grep -r no-such-word ."])).toEqual({
      status: 1,
      stdout: "",
      stderr: "",
    });
    expect(await run(["sh", "ls nowhere"])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("nowhere"),
    });
    expect((await run(["sh", "python3"])).status).toBe(127);
  });

  test("sees none of the host's files", async () => {
    const file = `${testFolder({ "host.txt": "outside" })}/host.txt`;
    expect(await run(["sh", `cat ${file}`])).toMatchObject({ status: 1, stdout: "" });
  });
});

describe("ask", () => {
  async function ask(...args: string[]) {
    const model = await testModel();
    model.enqueue(
      { calls: [sqlCall(REVENUE_SQL), revenueChartCall] },
      { text: ["March ", "leads."] },
    );
    return run(["ask", ...args], model.env);
  }

  test("prints the answer with its SQL and rows", async () => {
    const { status, stdout } = await ask("Revenue by month?");

    expect(status).toBe(0);
    for (const part of ["March leads.", REVENUE_SQL, "1207.25"]) expect(stdout).toContain(part);
    expect(stdout).not.toContain("\x1b");
  });

  test("--json prints an answer and nothing else", async () => {
    expect(JSON.parse((await ask("--json", "Revenue by month?")).stdout)).toMatchObject({
      answer: "March leads.",
      results: [{ rows: REVENUE_ROWS }],
      charts: [{ result: "r1" }],
      mode: "model",
    });
  });
});

describe("doctor", () => {
  test("passes on the demo shop", async () => {
    const { status, stdout } = await runAssay(["doctor"]);

    expect(status).toBe(0);
    for (const part of [/database/i, /catalog/i, /jail/i, /store/i, /model/i])
      expect(stdout).toMatch(part);
  });

  test("tries the model, and warns of a role that can write", async () => {
    const model = await testModel();
    model.always({ text: "OK" });

    const { stdout } = await run(["doctor"], model.env);

    expect(model.requests).toHaveLength(1);
    expect(stdout).toMatch(/superuser/i);
    expect(stdout).not.toContain(MODEL_KEY);
  });

  test("reports every fault with its remedy, and exits with 1", async () => {
    const { env } = await testModel();

    const { status, stdout } = await run(["doctor"], {
      ...env,
      ANTHROPIC_API_KEY: "sk-wrong-0a1b2c3d4e5f",
      DATABASE_URL: `postgres://me:db-secret@127.0.0.1:${await freePort()}/shop`,
    });

    expect(status).toBe(1);
    expect(stdout).toMatch(/DATABASE_URL/);
    expect(stdout).toContain("ANTHROPIC_API_KEY");
    expect(stdout).not.toMatch(/db-secret|sk-wrong-0a1b2c3d4e5f/);
  });
});

describe("serve", () => {
  test("listens on loopback at PORT, and exits with 0 on SIGINT", async () => {
    const port = await freePort();
    const server = await testServer({ env: { PORT: String(port) } });

    expect(server.url).toBe(`http://127.0.0.1:${port}`);
    expect((await server.fetch("/healthz")).status).toBe(200);
    await server.stop("SIGINT");
  });

  test("names a port that is taken", async () => {
    const { port } = await testServer();

    expect(await run(["serve"], { PORT: String(port) })).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(new RegExp(`${port}[^]*(PORT|--port)`)),
    });
  });
});
