/** Catalogs for the tests of the catalog's screens and their routes. */
import type { Files } from "./catalog.ts";

/** A table `hub`, its spokes `s0`…, and a `leaf` that joins the last spoke alone. */
export function hubFiles(spokes: number): Files {
  const names = Array.from({ length: spokes }, (_, index) => `s${index}`);
  const joining = (name: string, to: string): [string, string] => [
    `tables/${name}.yaml`,
    `name: ${name}\ncolumns:\n  - name: id\n  - name: ${name}_ref\n    foreign_key: {table: ${to}, column: id}\n`,
  ];
  return Object.fromEntries([
    ["tables/hub.yaml", "name: hub\ncolumns:\n  - name: id\n"],
    ...names.map((name) => joining(name, "hub")),
    joining("leaf", names.at(-1)!),
  ]);
}
