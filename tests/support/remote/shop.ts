/** A small schema that every engine takes, and ways to query a server that has it as its source. */
import { expect } from "vitest";
import type { Server } from "../assay.ts";

export const SHOP = `
  CREATE TABLE users (id integer PRIMARY KEY, name varchar(40) NOT NULL, password_hash varchar(40));
  CREATE TABLE orders (id integer PRIMARY KEY, user_id integer REFERENCES users (id), serial bigint,
                       note varchar(40), placed_on date);
  INSERT INTO users VALUES (1, 'Zoë', 'hash-one'), (2, 'Al', 'hash-two');
  INSERT INTO orders VALUES (1, 1, 9007199254740993, NULL, '2026-01-02'),
    (2, 1, 2, '', '2026-01-03'), (3, 2, 3, 'gift', NULL);`;

export function querying(server: Server) {
  const post = async (sql: string) => (await server.post("/api/sql", { sql })).body;
  async function result(sql: string) {
    const body = await post(sql);
    expect(body.error, sql).toBeUndefined();
    return body;
  }
  return {
    result,
    rows: async (sql: string) => (await result(sql)).rows,
    /** Its code, message and hint. */
    async failure(sql: string): Promise<string> {
      const { error } = await post(sql);
      expect(error, sql).toBeDefined();
      return `${error.code}: ${error.message} ${error.hint ?? ""}`;
    },
  };
}
