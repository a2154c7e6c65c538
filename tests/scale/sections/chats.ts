/** One long chat, and many short ones. */
import assert from "node:assert/strict";
import { download, get, perform, posting, type Section } from "../meter.ts";
import { series } from "../places.ts";
import { ask, onEachStore, SALES_ROWS } from "../team.ts";

export const chat: Section = {
  usual: 50,
  unit: `turns in a chat, each with ${SALES_ROWS} rows`,
  run: (meter, size) =>
    onEachStore(async (server, { name }) => {
      for (let turn = 0; turn < size; turn++) await perform(ask(server, "long"));
      await meter.served(
        `Read it, ${name} store`,
        server,
        get(server, "/api/chats/long", ({ messages }) => assert.equal(messages.length, 2 * size)),
      );
      const first = posting({ format: "csv", chatId: "long", resultId: "r1" });
      await meter.served(
        `Export its first result, ${name} store`,
        server,
        download(server, "/api/export", first, (csv) =>
          assert.equal(csv.toString().match(/Customer/g)?.length, SALES_ROWS),
        ),
      );
      await meter.served(`Ask in it, ${name} store`, server, ask(server, "long"));
    }),
};

export const chats: Section = {
  usual: 2000,
  unit: "chats of one user",
  run: (meter, size) =>
    onEachStore(async (server, store) => {
      await perform(ask(server, "first"));
      await store.run(`
        INSERT INTO chats (id, owner, source, title, updated_at)
          SELECT 'c' || n, owner, source, title, '2026-01-01T00:00:00.' || n || 'Z'
          FROM chats, ${series(size)};
        INSERT INTO turns (chat_id, position, asked_at, question_id, answer_id, question,
            folded_question, metadata, results, recap, transcript, parts)
          SELECT 'c' || n, 0, asked_at, question_id, answer_id, 'Sales of lot ' || n || '?',
            'sales of lot ' || n || '?', metadata, results, recap, transcript, '[]'
          FROM turns, ${series(size)}`);
      const listing = (query: string, count: number) =>
        get(server, `/api/chats${query}`, (body) => assert.equal(body.chats.length, count));

      await meter.served(`List, ${store.name} store`, server, listing("", 100));
      await meter.served(`Search, ${store.name} store`, server, listing("?q=LOT+77%3F", 1));
      await meter.served(`Begin another, ${store.name} store`, server, ask(server));
    }),
};
