/** Large real schemas from ../shared/data. They have no rows. */
import { hasShared, sharedPath } from "./paths.ts";
import { createDatabase, type Database } from "./postgres.ts";

const FILES = {
  adventureworks: "data/adventureworks/schema.sql",
  musicbrainz: "data/musicbrainz/schema.sql.gz",
};

export type PublicSchema = keyof typeof FILES;

export const PUBLIC_SCHEMAS = Object.keys(FILES) as PublicSchema[];

/** For `test.skip(!hasPublicSchema(name), reason)`. */
export function hasPublicSchema(name: PublicSchema): boolean {
  return hasShared(FILES[name]);
}

/** The caller drops the database. */
export function loadPublicSchema(name: PublicSchema): Promise<Database> {
  return createDatabase({ files: [sharedPath(FILES[name])] });
}
