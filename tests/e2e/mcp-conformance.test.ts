/** The official conformance suite, with each generation's required scenarios. */
import { createServer, request } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import type { Server } from "../support/assay.ts";
import { testFolder, testServer } from "../support/fixtures.ts";
import { repository } from "../support/paths.ts";
import { listenOnLoopback } from "../support/ports.ts";
import { runProcess } from "../support/process.ts";

const SUITE = join(repository, "node_modules/@modelcontextprotocol/conformance/dist/index.js");

/** The suite cannot send a token, so this adds one and changes nothing else. */
async function behindToken(server: Server): Promise<string> {
  const proxy = createServer((incoming, outgoing) => {
    const options = {
      method: incoming.method,
      headers: { ...incoming.headers, ...server.headers },
    };
    const forwarded = request(server.url + incoming.url, options, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode!, reply.headers)),
    );
    incoming.pipe(forwarded.on("error", () => outgoing.destroy()));
  });
  onTestFinished(() => void proxy.close());
  return `http://127.0.0.1:${await listenOnLoopback(proxy)}/mcp`;
}

test.each(["2025-11-25", "2026-07-28"])(
  "%s fails only where fixtures are needed",
  async (version) => {
    const url = await behindToken(await testServer());
    const expected = join(import.meta.dirname, "mcp-conformance", `${version}.yaml`);

    const { status, stdout } = await runProcess(
      process.execPath,
      [SUITE, "server", "--url", url, "--requirements", version, "--expected-failures", expected],
      { cwd: testFolder(), env: {} },
    );

    expect(status, stdout.slice(-1500)).toBe(0);
    expect(stdout).toMatch(/✓ tools-list: [1-9]/);
  },
);
