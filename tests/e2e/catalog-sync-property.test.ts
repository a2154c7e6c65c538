import { describe, expect, test } from "vitest";
import { engines, mariadb, type Workplace, workplace } from "../support/curate.ts";
import { Dice } from "./sync-property/dice.ts";
import { edit, lost } from "./sync-property/person.ts";
import { type Engine, Schema } from "./sync-property/schema.ts";

const seeds = [...Array(Number(process.env.ASSAY_TEST_SEEDS ?? 2)).keys()];
const ROUNDS = 2;

async function sync(place: Workplace) {
  const { status, stdout, stderr } = await place.run("sync", "--json");
  expect(status, stdout + stderr).toBe(0);
  return JSON.parse(stdout) as Record<"changes" | "findings", { message: string }[]>;
}

describe.each([...engines, mariadb])("on $engine", ({ engine, create }) => {
  test.each(seeds)("sync keeps people's edits and then changes nothing: seed %i", async (seed) => {
    const dice = new Dice(`${engine} ${seed}`);
    const schema = new Schema(dice, engine as Engine);
    const database = await create(schema.create());
    const place = workplace(database.readerUrl);
    await place.succeed("init");

    for (let round = 0; round < ROUNDS; round++) {
      for (const path of Object.keys(place.files()).sort())
        if (path.endsWith(".yaml")) place.rewrite(path, (text) => edit(dice, text));
      const edited = place.files();
      await database.query(schema.change());

      const first = await sync(place);
      const synced = place.files();
      const second = await sync(place);

      expect(first.changes).not.toEqual([]);
      for (const [path, text] of Object.entries(edited))
        expect(lost(text, synced[path]), `${text}\nbecame\n${synced[path]}`).toEqual([]);
      expect(place.files()).toEqual(synced);
      expect(second.changes).toEqual([]);
      expect(second.findings).toEqual(first.findings);
      const missing = second.findings.filter(({ message }) =>
        / is in the database but/.test(message),
      );
      expect(missing).toEqual([]);
    }
  });
});
