/** Runs tests/recall/run with meanings blended in. The arguments are the model, then that script's. */
import { join } from "node:path";
import { repository } from "../support/paths.ts";
import { startProcess } from "../support/process.ts";
import { withMiniLm } from "./minilm.ts";

const [file, ...args] = process.argv.slice(2);

await withMiniLm(file, async (settings) => {
  const env = { ...process.env, ASSAY_EMBEDDING_KEY: undefined, ...settings };
  const { child, ended } = startProcess(join(repository, "tests/recall/run"), args, { env });
  child.stdout.pipe(process.stdout);
  child.stderr.pipe(process.stderr);
  process.exitCode = (await ended).status === 0 ? 0 : 1;
});
