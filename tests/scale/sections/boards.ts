/** One user's boards, up to the limits. */
import assert from "node:assert/strict";
import { get, post, type Section } from "../meter.ts";
import { range } from "../places.ts";
import { onEachStore, SALES_ROWS, SALES_SQL } from "../team.ts";

export const boards: Section = {
  usual: 10,
  unit: "boards, one with 3 → 30 tiles",
  run: (meter, size) =>
    onEachStore(async (server, { name }) => {
      const tileCount = (size * 3) / 10;
      const pin = async (board: number) =>
        (
          await server.post("/api/tiles", {
            title: "Sales",
            boardName: `b${board}`,
            sql: SALES_SQL,
          })
        ).body;
      for (const board of range(size - 1)) await pin(board);
      const pins = await Promise.all(range(tileCount).map(() => pin(size)));
      const open = get(server, `/api/boards/${pins[0].board.id}`, ({ tiles }) =>
        assert.equal(tiles.length, tileCount),
      );
      const runs = pins.map(({ tile }) =>
        post(server, `/api/tiles/${tile.id}/run`, {}, ({ result }) =>
          assert.equal(result.rows.length, SALES_ROWS),
        ),
      );

      await meter.served(
        `List, ${name} store`,
        server,
        get(server, "/api/boards", (body) => assert.equal(body.boards.length, size)),
      );
      await meter.served(`Open and run, ${name} store`, server, async () => {
        const checks = [await open()];
        for (const run of runs) checks.push(await run());
        return () => checks.forEach((check) => check());
      });
    }),
};
