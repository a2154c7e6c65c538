/** The catalog's files and stored edits, as docs/live-editing.md describes them. */
import useSWR from "swr";

import { CATALOG_PATH } from "./catalog";
import {
  ApiError,
  hasCode,
  refresh,
  request,
  type Resource,
  STATUS_PATH,
  useResource,
  withQuery,
} from "./request";
import type { CatalogProblem } from "./types";

export interface StoredEdit {
  path: string;
  deleted: boolean;
  conflict: boolean;
  editedBy: string;
  editedAt: string;
}

export interface FileList {
  files: string[];
  edits: StoredEdit[];
}

export interface FileVersion {
  /** Exactly as saved, with its line ends and byte-order mark. */
  raw: string;
  /** Absent if there is no such file. */
  etag?: string;
}

export const NO_FILE: FileVersion = { raw: "" };

export interface FileAddress {
  source: string;
  path: string;
}

export function encodePath(path: string): string {
  return path.split("/").map(encodeURIComponent).join("/");
}

function routeOf(kind: string, { source, path }: FileAddress, resolves = false): string {
  const resolve = resolves ? "true" : undefined;
  return withQuery(`${CATALOG_PATH}/${kind}/${encodePath(path)}`, { source, resolve });
}

function decode(bytes: ArrayBuffer): string {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new ApiError({
      code: "invalid",
      message: "This file is not UTF-8 text, so editing it here would damage it.",
      hint: "Save it as UTF-8 in another editor.",
    });
  }
}

function etagOf(response: Response): string | undefined {
  return response.headers.get("etag") ?? undefined;
}

async function read(route: string): Promise<FileVersion> {
  try {
    const response = await request(route);
    return { raw: decode(await response.arrayBuffer()), etag: etagOf(response) };
  } catch (error) {
    if (hasCode(error, "not_found")) return NO_FILE;
    throw error;
  }
}

/** A null source fetches nothing. */
export function useFileList(source: string | null): Resource<FileList> {
  return useResource(source && withQuery(`${CATALOG_PATH}/files`, { source }));
}

/** The file in force, or its stored edit. */
export function useFile(kind: "files" | "edits", address: FileAddress): Resource<FileVersion> {
  return useSWR(routeOf(kind, address), read, { shouldRetryOnError: false });
}

export async function refreshCatalog(): Promise<void> {
  await Promise.all([refresh(CATALOG_PATH), refresh(STATUS_PATH)]);
}

function conditionOn({ etag }: FileVersion): Record<string, string> {
  return etag ? { "if-match": etag } : { "if-none-match": "*" };
}

/** `resolves` lets the change replace a stored edit that is in conflict. */
export async function writeFile(
  address: FileAddress,
  raw: string,
  replaced: FileVersion,
  resolves?: boolean,
): Promise<FileVersion> {
  const init = { method: "PUT", headers: conditionOn(replaced), body: raw };
  return { raw, etag: etagOf(await request(routeOf("files", address, resolves), init)) };
}

export async function deleteFile(
  kind: "files" | "edits",
  address: FileAddress,
  deleted: FileVersion,
  resolves?: boolean,
): Promise<void> {
  const init = { method: "DELETE", headers: conditionOn(deleted) };
  await request(routeOf(kind, address, resolves), init).finally(() => void refreshCatalog());
}

export async function validateFile(address: FileAddress, text: string): Promise<CatalogProblem[]> {
  const response = await request(routeOf("validate", address), { method: "POST", body: text });
  return ((await response.json()) as { problems: CatalogProblem[] }).problems;
}

export async function exportCatalog(source: string): Promise<Blob> {
  return (await request(withQuery(`${CATALOG_PATH}/export`, { source }))).blob();
}
