/** Whoever reads the server's standard error stops reading, without closing it. */
import { constants, openSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { testFolder, testServer } from "../../support/fixtures.ts";
import { eventually } from "./trial.ts";

test("a log that is not read holds nothing up, and later tells how much is missing", async () => {
  const pipe = join(testFolder(), "log");
  const server = await testServer({
    env: { ASSAY_LOG_REQUESTS: "true" },
    launcher: ["sh", "-c", 'mkfifo "$0" && exec "$@" 2<>"$0"', pipe],
  });
  const path = `/api/${"x".repeat(30_000)}`;
  const requests = 50;
  let log = "";

  for (let sent = 0; sent < requests; sent++) expect((await server.get(path)).status).toBe(404);
  const fd = openSync(pipe, constants.O_RDONLY | constants.O_NONBLOCK);
  const reader = new Socket({ fd, writable: false }).on("data", (piece) => (log += String(piece)));
  onTestFinished(() => void reader.destroy());
  await eventually(() => expect(log).not.toBe(""));
  await server.get("/api/later");
  await eventually(() => expect(log).toMatch(/^assay: GET \/api\/later 404/m));

  const lost = Number(/^assay: log lines lost.*: (\d+)$/m.exec(log)?.[1]);
  expect(lost + log.match(/x 404 \S+ ms$/gm)!.length).toBe(requests);
});
