/** Writes tests/frozen/VERSION. Run it through scripts/freeze-store. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { countRows, engines } from "./engines.ts";
import { fill, makeSetting } from "./scenario.ts";

/** Later versions are free to reword an error. */
const withoutWording = (key: string, value: { code?: string }) =>
  key === "error" ? { code: value.code } : value;

for (const [name, create] of Object.entries(engines)) {
  const store = await create();
  const setting = await makeSetting(store.url);
  const expected = await fill(setting, store);
  await setting.close();

  const empty = Object.entries(await countRows(store)).filter(([, count]) => count === 0);
  if (empty.length) {
    throw new Error(
      `Extend tests/frozen/scenario.ts to fill ${empty.map(([table]) => table).join(", ")}`,
    );
  }
  const [version] = await store.run("SELECT version FROM assay_schema");
  const folder = join(import.meta.dirname, version);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${name}.sql`), await store.dump());
  writeFileSync(join(folder, `${name}.json`), `${JSON.stringify(expected, withoutWording, 1)}\n`);
  await store.remove();
  console.log(`Froze version ${version} on ${name}`);
}
