/** What a reply costs its user when the provider reports no usage. */
import { expect, test } from "vitest";
import { makeUser } from "../support/accounts.ts";
import { postChat } from "../support/chat.ts";
import { testModel, testServer } from "../support/fixtures.ts";

test("a reply that is stopped halfway is charged, and a refused request is not", async () => {
  const model = await testModel();
  const user = await makeUser(await testServer({ env: model.env }), { dailyTokens: 100 });
  const spent = async () => (await user.get("/api/usage")).body.usage[0].tokens;
  const ask = async () => (await user.post("/api/ask", { question: "Well?" })).status;
  model.enqueue({ fail: { status: 400, message: "No" } }, { text: "So far", ending: "hang" });

  expect([await ask(), await spent()]).toEqual([502, 0]);
  const stream = await postChat(user, "c", "Well?");
  await expect.poll(() => model.requests.length).toBe(2);
  await user.post("/api/chat/c/stop");
  await stream.text();

  const { system, raw } = model.requests[1];
  expect(await spent()).toBeGreaterThanOrEqual(Math.floor(system.length / 4));
  expect(await spent()).toBeLessThan(raw.length / 3);
  expect(await ask()).toBe(429);
});
