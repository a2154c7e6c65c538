import { existsSync } from "node:fs";
import { join, resolve } from "node:path";

export const repository = resolve(import.meta.dirname, "../..");

/** The program under test. Its helper programs lie beside it. */
export const binary = resolve(repository, process.env.ASSAY_TEST_BINARY ?? "build/assay");

/** A path under ../shared, the optional folder of public data beside the checkout. */
export function sharedPath(path: string): string {
  return join(repository, "../shared", path);
}

/** For `describe.skipIf(!hasShared("data/pagila"))`. */
export function hasShared(path: string): boolean {
  return existsSync(sharedPath(path));
}
