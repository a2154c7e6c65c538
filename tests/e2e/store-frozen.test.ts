/** The stores that each version has left in tests/frozen, opened by this one. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { countRows, engines } from "../frozen/engines.ts";
import {
  approve,
  EDIT_MARK,
  EDITED_FILE,
  makeSetting,
  PASSWORD,
  readReplies,
} from "../frozen/scenario.ts";
import { signIn, withToken } from "../support/accounts.ts";
import { runAssay } from "../support/assay.ts";
import { repository } from "../support/paths.ts";

const frozen = join(repository, "tests/frozen");
const versions = readdirSync(frozen).filter((name) => /^\d+$/.test(name));
const cases = versions.flatMap((version) =>
  (["sqlite", "postgres"] as const).map((engine) => ({ version, engine })),
);

async function emptyStore(engine: keyof typeof engines) {
  const store = await engines[engine]();
  onTestFinished(() => store.remove());
  return store;
}

test("the current version has been frozen", () => {
  expect(versions).toContain(
    String(readdirSync(join(repository, "agent/store/migrations")).length),
  );
});

test.each(cases)("version $version on $engine opens whole", async ({ version, engine }) => {
  const read = (type: string) => readFileSync(join(frozen, version, `${engine}.${type}`), "utf8");
  const { userToken, replies } = JSON.parse(read("json"));
  const [store, fresh] = await Promise.all([emptyStore(engine), emptyStore(engine)]);
  await store.run(read("sql"));
  const rows = await countRows(store);
  const setting = await makeSetting(store.url);
  onTestFinished(() => setting.close());

  const server = await setting.serve();
  onTestFinished(() => server.stop());

  // This fails if a migration was changed after it was frozen.
  await runAssay(["user", "list"], { env: { ASSAY_STORE: fresh.url } });
  expect(await store.layout()).toEqual(await fresh.layout());
  expect(Math.min(...Object.values(rows))).toBeGreaterThan(0);
  expect(await countRows(store)).toMatchObject({ ...rows, topics: expect.any(Number) });
  expect(await readReplies(server)).toMatchObject(replies);

  await signIn(server, { name: "reader", password: PASSWORD });
  expect((await withToken(server, userToken).get("/api/chats/answered")).body.title).toBe("Notes");
  expect(await (await server.fetch(EDITED_FILE)).text()).toContain(EDIT_MARK);

  const input = { explanation: "Searching", table: "notes", column: "body", text: "puppy", k: 1 };
  setting.model.enqueue({ calls: [{ name: "semanticSearch", input }] });
  setting.model.always({ text: "Fine." });
  const { approvals } = replies["/api/chats/paused"].messages[1].metadata;
  expect((await approve(server, "paused", approvals)).body.status).toBe("complete");
  expect(setting.model.requests[0].raw).toContain("Zoë's car");
  expect(setting.model.requests[1].results[0]).toContain("the dog barked");
  for (const chatId of ["interrupted", "answered"]) {
    expect((await server.post("/api/ask", { chatId, question: "More?" })).status).toBe(200);
  }
  expect(setting.model.requests.at(-1)!.raw).toContain("A dog and a car.");
});
