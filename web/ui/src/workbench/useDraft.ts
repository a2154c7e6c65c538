import { useState } from "react";

import { toast } from "../common/toast";
import { useWorkspace } from "../common/workspace";

const PREFIX = "assay-draft ";
/** A tab keeps its own draft, so that none overwrites another. A new tab starts from the latest. */
const STORES = [sessionStorage, localStorage];

/** Kept for each user and source. */
export function useDraft(): [string, (draft: string) => void] {
  const { status, source } = useWorkspace();
  const key = PREFIX + JSON.stringify([status.user.name, source.name]);
  const [draft, setDraft] = useState(
    () => sessionStorage.getItem(key) ?? localStorage.getItem(key) ?? "",
  );

  function keep(text: string): void {
    setDraft(text);
    try {
      for (const store of STORES) store.setItem(key, text);
    } catch {
      toast("This draft is too long for the browser to keep across a reload.", "bad");
    }
  }

  return [draft, keep];
}

/** The browser's next user must not find them. */
export function forgetDrafts(): void {
  for (const store of STORES)
    for (const key of Object.keys(store)) if (key.startsWith(PREFIX)) store.removeItem(key);
}
