/** A semantic index of 384 dimensions in each store, with a mock endpoint. */
import assert from "node:assert/strict";
import { startServer } from "../../support/assay.ts";
import { startEmbeddings } from "../../support/embeddings.ts";
import { createDatabase } from "../../support/postgres.ts";
import { callTool, type Section } from "../meter.ts";
import { onEach, series, STORES } from "../places.ts";

export const embeddings: Section = {
  usual: 5000,
  unit: "rows embedded",
  async run(meter, size) {
    const endpoint = Object.assign(await startEmbeddings(), { dimensions: 384 });
    const source = await createDatabase({
      sql: `CREATE TABLE notes (id int PRIMARY KEY, body text);
        INSERT INTO notes SELECT n, concat_ws(' ', 'a' || n % 97, 'b' || n % 101, 'c' || n)
          FROM ${series(size)}; ANALYZE`,
    });
    await onEach(STORES, async ({ name, url, home }) => {
      const options = {
        home,
        env: { DATABASE_URL: source.url, ASSAY_STORE: url, ...endpoint.env },
      };
      const embed = (label: string, count: string) =>
        meter.command(
          `${label}, ${name} store`,
          ["embed", "notes.body", "--json"],
          options,
          (out) => assert.equal(JSON.parse(out)[count], size),
          1,
        );
      await embed("`embed`", "embedded");
      await embed("`embed` again", "unchanged");

      const server = await startServer(options);
      await server.post("/api/sql", { sql: "SELECT 1" });
      const input = { table: "notes", column: "body", text: "a77 b77 c77" };
      const search = callTool(server, "semanticSearch", input, ({ rows }) =>
        assert.equal(rows[0][0], "77"),
      );
      await meter.servedOnce(`First search, ${name} store`, server, search);
      await meter.served(`Search, ${name} store`, server, search);
      await server.stop();
    });
    await endpoint.close();
  },
};
