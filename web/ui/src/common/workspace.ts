import { createContext, use, useEffect, useMemo } from "react";

import type { Role, Source, Status } from "../server/types";
import type { Params } from "./pattern";

const ROLES: Role[] = ["viewer", "editor", "administrator"];

export interface Workspace {
  status: Status;
  /** The one chosen in the sidebar, or inside a chat that chat's own. */
  source: Source;
}

/** What each screen is given: the parts of its address. */
export interface ScreenProps {
  params: Params;
}

export const StatusContext = createContext<Status | undefined>(undefined);

/** For what is shown even to a user who has no source. */
export function useCurrentStatus(): Status {
  const status = use(StatusContext);
  if (!status) throw new Error("useCurrentStatus is for what the shell holds");
  return status;
}

export const WorkspaceContext = createContext<Workspace | undefined>(undefined);

export function useWorkspace(): Workspace {
  const workspace = use(WorkspaceContext);
  if (!workspace) throw new Error("useWorkspace is for a screen that has a source");
  return workspace;
}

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

export function hasRole({ user }: Status, least: Role): boolean {
  return ROLES.indexOf(user.role) >= ROLES.indexOf(least);
}

/** Only decides what to offer. The server decides what is allowed. */
export function useRole(least: Role): boolean {
  return hasRole(useCurrentStatus(), least);
}

/** Names the browser's tab while the caller is shown. */
export function useTitle(title: string | undefined): void {
  useEffect(() => {
    if (!title) return;
    document.title = `${title} · Assay`;
    return () => void (document.title = "Assay");
  }, [title]);
}
