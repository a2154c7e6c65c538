/** A long audit log. */
import assert from "node:assert/strict";
import { download, get, perform, post, type Section } from "../meter.ts";
import { series } from "../places.ts";
import { onEachStore, SALES_SQL } from "../team.ts";

export const audit: Section = {
  usual: 20_000,
  unit: "audit entries",
  run: (meter, size) =>
    onEachStore(async (server, store) => {
      await store.run(`
        INSERT INTO audit (at, actor, via, source, chat_id, action, verdict, detail, subject)
          SELECT '2026-01-01T00:00:00.000Z', 'name' || (n % 50), 'page', 'default', 'c' || n,
            'statement', 'ok', '500 rows in 2 ms', '${SALES_SQL} /* lot ' || n || ' */'
          FROM ${series(size)} ORDER BY n`);
      const finding = (query: string, count: number) =>
        get(server, `/api/audit${query}`, ({ entries }) => assert.equal(entries.length, count));
      const search = finding("?q=LOT+77+*", 1);
      const jobs = {
        "Latest page": finding("", 100),
        "Search by text": search,
        "Search by chat": finding("?chat=c77", 1),
        Export: download(server, "/api/audit/export", {}, (csv) =>
          assert.equal(csv.toString().match(/ lot /g)?.length, size),
        ),
        "An audited statement": post(server, "/api/sql", { sql: "SELECT 1" }, ({ rows }) =>
          assert.deepEqual(rows, [["1"]]),
        ),
      };
      for (const [label, job] of Object.entries(jobs))
        await meter.served(`${label}, ${store.name} store`, server, job);

      let isMeasuring = true;
      const searching = (async () => {
        while (isMeasuring) await perform(search);
      })();
      await meter.served(
        `List chats during searches, ${store.name} store`,
        server,
        get(server, "/api/chats", ({ chats }) => assert.deepEqual(chats, [])),
      );
      isMeasuring = false;
      await searching;
    }),
};
