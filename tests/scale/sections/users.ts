/** Many users, each with three sessions. */
import assert from "node:assert/strict";
import { makeUser, signIn } from "../../support/accounts.ts";
import { get, type Section } from "../meter.ts";
import { series } from "../places.ts";
import { onEachStore } from "../team.ts";

export const users: Section = {
  usual: 500,
  unit: "users",
  run: (meter, size) =>
    onEachStore(async (server, store) => {
      await store.run(`
        INSERT INTO users SELECT 'u' || n, 'name' || n, 'viewer', '', '', '', '', 0, '2026-01-01'
          FROM ${series(size)};
        INSERT INTO credentials SELECT 's' || n, 'digest' || n, 'u' || (n / 3), '', '',
          '2026-01-01', 99999999999 FROM ${series(3 * size)};
        UPDATE accounts SET generation = generation + 1`);
      const user = await makeUser(server);
      const isUser = (caller: typeof server) =>
        get(caller, "/api/me", ({ name }) => assert.equal(name, user.name));

      await meter.served(`A request, ${store.name} store`, server, isUser(user));
      await meter.served(`Sign in by token, ${store.name} store`, server, async () =>
        isUser(await signIn(server, { token: user.token }))(),
      );
      await meter.served(
        `List, ${store.name} store`,
        server,
        get(server, "/api/users", (body) => assert.equal(body.users.length, size + 1)),
      );
    }),
};
