/** The addresses of the catalog's views. */
import { encodePath } from "../server/catalogFiles";
import { withQuery } from "../server/request";

export const HOME = "/catalog";
export const DRIFT = "/catalog/drift";

export function tableAddress(id: string, query: { tab?: string; column?: string } = {}): string {
  return withQuery(`/catalog/tables/${encodeURIComponent(id)}`, query);
}

export function fileAddress(path: string, line?: number): string {
  return withQuery(`/catalog/files/${encodePath(path)}`, { line: line || undefined });
}

/** The map opens on the first table, and adds neighbours for each in turn. */
export function mapAddress(...tables: string[]): string {
  const query = new URLSearchParams(tables.map((id) => ["table", id]));
  return tables.length > 0 ? `/catalog/map?${query}` : "/catalog/map";
}
