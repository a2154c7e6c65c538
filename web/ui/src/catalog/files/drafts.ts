/** Unsaved text. It outlasts its editor, so moving about the page loses none. */
import { useMemo } from "react";

import { Store, useStore } from "../../common/store";
import type { FileAddress, FileVersion } from "../../server/catalogFiles";

export interface Draft {
  /** With plain line ends and no byte-order mark. */
  text: string;
  /** The version that saving it replaces. */
  base: FileVersion;
  /** The ETag of the stored edit, in conflict, that has been merged into it. */
  resolves?: string;
}

const drafts = new Store<(FileAddress & { draft: Draft })[]>([]);

addEventListener("beforeunload", (event) => drafts.get().length > 0 && event.preventDefault());

function isAt(a: FileAddress, b: FileAddress): boolean {
  return a.source === b.source && a.path === b.path;
}

export function getDraft(address: FileAddress): Draft | undefined {
  return drafts.get().find((held) => isAt(held, address))?.draft;
}

export function setDraft(address: FileAddress, draft: Draft | undefined): void {
  const others = drafts.get().filter((held) => !isAt(held, address));
  drafts.set(draft ? [...others, { ...address, draft }] : others);
}

export function useDraft(address: FileAddress): Draft | undefined {
  return useStore(drafts).find((held) => isAt(held, address))?.draft;
}

/** Keeps its identity while the user types. */
export function useUnsavedPaths(source: string): string[] {
  const paths = useStore(drafts).flatMap((held) => (held.source === source ? held.path : []));
  const listed = JSON.stringify(paths.sort());
  return useMemo(() => JSON.parse(listed) as string[], [listed]);
}
