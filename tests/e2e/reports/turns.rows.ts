/** Reports about a whole turn: what the model is told, what it claims, and how it is stopped. */
import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { startAssay } from "../../support/assay.ts";
import { lastMessage, openChat, partsOf, postChat, proseOf, say } from "../../support/chat.ts";
import { testFolder } from "../../support/fixtures.ts";
import { postMessage, rpc, sqlRequest } from "../../support/mcp.ts";
import { sqlCall } from "../../support/model.ts";
import { type Asker, ASKERS } from "./askers.ts";
import { SERVER_ZONE } from "./engines.ts";
import { onEngines, type Site, sites } from "./site.ts";

function throughAskers(check: (ask: Asker, site: Site) => Promise<void>): void {
  onEngines((engine) => {
    for (const [name, ask] of ASKERS) test.concurrent(name, () => check(ask, sites[engine]));
  });
}

describe("Invented figures", () => {
  throughAskers(async (ask, site) => {
    // The 500 rows that are fetched do add up to this.
    const claim = { text: "We have 500 customers, worth 12,345." };
    const query = { calls: [sqlCall("SELECT id, worth FROM customers ORDER BY id")] };
    const { question, requests } = site.script(query, claim, claim);

    expect((await ask(site, question)).unsupported).toEqual(["500", "12,345"]);
    expect(requests[2].question).toMatch(/not found in the results[^]*500[^]*12,345/);
  });
});

describe("The model guesses the year", () => {
  throughAskers(async (ask, site) => {
    // The zone of a MariaDB server is not one database's to choose.
    const zone = site.engine === "mariadb" ? "UTC" : SERVER_ZONE;
    const today = () => new Date().toLocaleDateString("sv", { timeZone: zone });
    const { question, requests } = site.script({ text: "Which shop?" });

    const before = today();
    await ask(site, question);

    const [, day, told] = /Today is \D*([\d-]+), in the time zone (\S+)\./.exec(
      requests[0].question,
    )!;
    expect([before, today()]).toContain(day);
    expect(told).toBe(zone);
  });
});

const HUGE_JOIN = "SELECT sum(a.n + b.n + c.n) AS huge FROM numbers a, numbers b, numbers c";
const MAY_RUN_ON = "MCP has no way to end a query, and DBHub ignores a cancelled request";

function readOrGone(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

/** Its helpers that have used a fifth of a second, which no other statement here takes. */
function busySqliteHelpers(pid: number): string[] {
  return readdirSync("/proc").filter((entry) => {
    const stat = /^\d+ \(assay-sqlite\) R (\d+)(?: \S+){9} (\d+)/.exec(
      readOrGone(`/proc/${entry}/stat`),
    );
    return Number(stat?.[1]) === pid && Number(stat?.[2]) >= 20;
  });
}

/** Waits until the engine runs the huge join, and gives a way to wait until it no longer does. */
async function awaitHugeJoin(site: Site, pid = site.server.pid): Promise<() => Promise<void>> {
  const { engine, database } = site;
  if (!database) {
    await expect.poll(() => busySqliteHelpers(pid)).toHaveLength(1);
    const [helper] = busySqliteHelpers(pid);
    return () => expect.poll(() => readOrGone(`/proc/${helper}/stat`)).not.toMatch(/\) R /);
  }
  const sql =
    engine === "mariadb"
      ? `SELECT count(*) FROM information_schema.processlist
         WHERE db = database() AND id <> connection_id() AND info LIKE '%AS huge%'`
      : `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND state = 'active'
         AND pid <> pg_backend_pid() AND backend_type = 'client backend' AND query LIKE '%AS huge%'`;
  await expect.poll(() => database.query(sql)).toEqual([["1"]]);
  return () => expect.poll(() => database.query(sql)).toEqual([["0"]]);
}

const askingForIt = (site: Site) => site.script({ calls: [sqlCall(HUGE_JOIN)] }).question;

describe("Abandoned query runs on", () => {
  const post = (path: string, body: (site: Site) => object) => (site: Site, signal: AbortSignal) =>
    site.server.fetch(path, { method: "POST", body: JSON.stringify(body(site)), signal });
  const requests = {
    "the chat stream": (site: Site, signal: AbortSignal) =>
      postChat(site.server, randomUUID(), askingForIt(site), signal),
    "/api/ask": post("/api/ask", (site) => ({ question: askingForIt(site) })),
    "/api/sql": post("/api/sql", () => ({ sql: HUGE_JOIN })),
    MCP: post("/mcp", () => sqlRequest(1, HUGE_JOIN)),
    CSV: post("/api/export", () => ({ format: "csv", sql: HUGE_JOIN })),
    XLSX: post("/api/export", () => ({ format: "xlsx", sql: HUGE_JOIN })),
  };

  onEngines(
    (engine) => {
      test.each(Object.entries(requests))("%s is closed", async (_, request) => {
        const caller = new AbortController();
        const reply = request(sites[engine], caller.signal).then((response) => response.text());
        const awaitEnd = await awaitHugeJoin(sites[engine]);

        caller.abort();

        await expect(reply).rejects.toThrow(/abort/);
        await awaitEnd();
      });

      test.each(["sql", "ask"])("assay %s gets Ctrl-C", async (command) => {
        const site = sites[engine];
        const operand = command === "sql" ? HUGE_JOIN : askingForIt(site);
        const { child, ended } = startAssay([command, operand], site);
        const awaitEnd = await awaitHugeJoin(site, child.pid);

        child.kill("SIGINT");

        expect((await ended).status).not.toBe(0);
        await awaitEnd();
      });
    },
    { remote: MAY_RUN_ON },
  );
});

describe("Stop breaks the chat", () => {
  const nextTurn = (site: Site) =>
    site.script({ calls: [sqlCall("SELECT total FROM orders")] }, { text: "Back again." });

  onEngines((engine) => {
    async function interrupt(act: () => unknown, pid?: number): Promise<void> {
      const awaitEnd = await awaitHugeJoin(sites[engine], pid);
      await act();
      // DBHub would let it run on.
      if (engine === "remote")
        await sites.remote.database!.query(`SELECT pg_cancel_backend(pid) FROM pg_stat_activity
          WHERE datname = current_database() AND pid <> pg_backend_pid()`);
      await awaitEnd();
    }

    const stop = (chatId: string) =>
      interrupt(() => sites[engine].server.post(`/api/chat/${chatId}/stop`));

    // The mock rejects a request that holds a call without its result.
    test("the chat stream", async () => {
      const chat = openChat(sites[engine].server);
      await Promise.all([chat.sendMessage({ text: askingForIt(sites[engine]) }), stop(chat.id)]);

      expect(partsOf(lastMessage(chat), "tool-executeSQL")).toMatchObject([
        { state: "output-error", errorText: expect.stringMatching(/cancel/i) },
      ]);
      const next = await say(chat, nextTurn(sites[engine]).question);
      expect(partsOf(next, "tool-executeSQL")[0].output.rows).toEqual([["50"]]);
      expect(proseOf(next)).toBe("Back again.");
    });

    test("/api/ask", async () => {
      const chatId = randomUUID();
      const ask = (question: string) => sites[engine].server.post("/api/ask", { chatId, question });
      const [stopped] = await Promise.all([ask(askingForIt(sites[engine])), stop(chatId)]);

      expect(stopped.body.error.code).toBe("cancelled");
      expect((await ask(nextTurn(sites[engine]).question)).body).toMatchObject({
        answer: "Back again.",
        results: [{ rows: [["50"]] }],
      });
    });

    test("MCP's ask", async () => {
      const chatId = randomUUID();
      const ask = async (question: string) => {
        const request = rpc(1, "tools/call", { name: "ask", arguments: { chatId, question } });
        return (await postMessage(sites[engine].server, request)).body.result;
      };
      await Promise.all([ask(askingForIt(sites[engine])), stop(chatId)]);

      expect((await ask(nextTurn(sites[engine]).question)).structuredContent).toMatchObject({
        answer: "Back again.",
        results: [{ rows: [["50"]] }],
      });
    });

    test("assay ask", async () => {
      const options = { env: sites[engine].env, home: testFolder() };
      const ask = (question: string) => startAssay(["ask", "--chat", "one", question], options);
      const { child, ended } = ask(askingForIt(sites[engine]));
      await interrupt(() => (child.kill("SIGINT"), ended), child.pid);

      const { stdout } = await ask(nextTurn(sites[engine]).question).ended;
      expect(stdout).toMatch(/\b50\n[^]*Back again\./);
    });
  });
});
