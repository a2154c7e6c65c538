import { useMemo } from "react";

import { useWorkspace, type Workspace } from "../common/workspace";

/** The workspace of something that has a source of its own, whichever the sidebar has chosen. */
export function useWorkspaceOf(own: string | undefined): Workspace {
  const { status, source: chosen } = useWorkspace();
  const name = own ?? chosen.name;
  return useMemo(() => {
    // A source that is gone keeps its name, so that the server refuses it and no other is asked.
    const source = status.sources.find((other) => other.name === name) ?? { ...chosen, name };
    return { status, source };
  }, [status, chosen, name]);
}
