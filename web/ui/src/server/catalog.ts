/** The catalog's tables and joins. The shapes are those of docs/catalog-screens.md. */
import useSWR, { type SWRConfiguration } from "swr";

import { type ApiError, type Resource, send, useResource, withQuery } from "./request";
import type { CatalogProblem, Result } from "./types";

export const CATALOG_PATH = "/api/catalog";

export interface TableIdentity {
  id: string;
  schema: string;
  name: string;
  view: boolean;
}

export interface TableSummary extends TableIdentity {
  /** Its file, for editors. */
  path?: string;
  summary: string;
  synonyms: string[];
  columns: string[];
}

export interface ValueList {
  values: string[];
  meanings?: string[];
  min?: string;
  max?: string;
  complete: boolean;
  sampled: boolean;
}

export interface TableColumn {
  name: string;
  type: string;
  description: string;
  draft: boolean;
  primaryKey: boolean;
  hidden: boolean;
  synonyms: string[];
  lists: ValueList[];
}

export interface Join {
  from: string;
  fromColumns: string[];
  to: string;
  toColumns: string[];
  type: "many-to-one" | "one-to-one" | "one-to-many" | "many-to-many";
  inferred: boolean;
  description: string;
}

export interface Table extends TableIdentity {
  path?: string;
  description: string;
  draft: boolean;
  rows?: number;
  synonyms: string[];
  rules: string[];
  columns: TableColumn[];
  joins: Join[];
}

export interface MapTable extends TableIdentity {
  columnCount: number;
  /** Its neighbours that are not on the map. */
  more: number;
}

export interface SchemaMap {
  /** Absent when the whole catalog is drawn. */
  centre?: string;
  total: number;
  full: boolean;
  tables: MapTable[];
  joins: Join[];
}

export interface Drift {
  findings: CatalogProblem[];
  warnings: CatalogProblem[];
}

export function useTables(source: string): Resource<{ tables: TableSummary[] }> {
  return useResource(withQuery(`${CATALOG_PATH}/tables`, { source }));
}

export function useTable(source: string, table: string): Resource<Table> {
  return useResource(withQuery(`${CATALOG_PATH}/table`, { source, table }));
}

/** Asked when it is shown, and not again on focus or after a save, since it may read the database. */
function usePosted<T>(
  route: string,
  source: string,
  body: object,
  options?: SWRConfiguration<T, ApiError>,
): Resource<T> {
  const path = withQuery(`${CATALOG_PATH}/${route}`, { source });
  return useSWR<T, ApiError>([path, body], () => send<T>("POST", path, body), {
    shouldRetryOnError: false,
    revalidateOnFocus: false,
    revalidateOnReconnect: false,
    dedupingInterval: 0,
    ...options,
  });
}

export function useSchemaMap(source: string, expand: string[]): Resource<SchemaMap> {
  return usePosted("map", source, { expand }, { keepPreviousData: true });
}

export function useSample(source: string, table: string): Resource<Result> {
  return usePosted("sample", source, { table });
}

/** Without a table, of the whole catalog. */
export function useDrift(source: string, table?: string): Resource<Drift> {
  return usePosted("drift", source, { table });
}
