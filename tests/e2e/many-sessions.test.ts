/** A new session is added to the accounts in memory, rather than all being read again. */
import { expect, test } from "vitest";
import { type Caller, makeUser, signIn } from "../support/accounts.ts";
import { testServer } from "../support/fixtures.ts";

const MOST_SESSIONS = 50;

const statusOf = async (caller: Caller) => (await caller.get("/api/me")).status;

test("a crowd that signs in at once is let in, and one session too many ends the oldest", async () => {
  const server = await testServer();
  const [first, second] = [await makeUser(server), await makeUser(server)];
  const oldest = await signIn(server, { token: first.token });
  const crowd = await Promise.all(
    [first, second].flatMap(({ token }) =>
      Array.from({ length: MOST_SESSIONS - 1 }, () => signIn(server, { token })),
    ),
  );
  expect(new Set(await Promise.all([oldest, ...crowd].map(statusOf)))).toEqual(new Set([200]));

  const newest = await signIn(server, { token: first.token });
  expect([await statusOf(oldest), await statusOf(newest)]).toEqual([401, 200]);
});
