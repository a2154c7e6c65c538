import { useState } from "react";

import { toast } from "../common/toast";
import { useWorkspace } from "../common/workspace";

/** Kept for each tab, user and source, so that no draft overwrites another. */
export function useDraft(): [string, (draft: string) => void] {
  const { status, source } = useWorkspace();
  const key = `assay-draft ${JSON.stringify([status.user.name, source.name])}`;
  const [draft, setDraft] = useState(() => sessionStorage.getItem(key) ?? "");

  function keep(text: string): void {
    setDraft(text);
    try {
      sessionStorage.setItem(key, text);
    } catch {
      toast("This draft is too long for the browser to keep across a reload.", "bad");
    }
  }

  return [draft, keep];
}
