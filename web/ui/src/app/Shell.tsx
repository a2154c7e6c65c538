import { Compass, Database, Lock, Menu, SquarePen } from "lucide-react";
import { Suspense, useMemo, useState, type ReactNode } from "react";

import { Boundary } from "../common/Boundary";
import { Dialog } from "../common/Dialog";
import { Link } from "../common/Link";
import { Notice } from "../common/Notice";
import { route } from "../common/route";
import { Empty, Loading } from "../common/States";
import { useStore } from "../common/store";
import { hasRole, WorkspaceContext } from "../common/workspace";
import { withQuery } from "../server/request";
import type { Source, Status } from "../server/types";
import { CatalogProblems } from "./CatalogProblems";
import { Overlays } from "./Overlays";
import { screenAt } from "./routing";
import { Sidebar } from "./Sidebar";
import { useChosenSource } from "./sources";
import { Toaster } from "./Toaster";
import { useShortcuts } from "./useShortcuts";

const WAY_OUT = (
  <Link href="/" className="button">
    New chat
  </Link>
);

function NoSource({ status }: { status: Status }): ReactNode {
  const title = "You have no source to ask yet";
  if (!hasRole(status, "administrator"))
    return (
      <Empty
        icon={Database}
        title={title}
        description="Ask an administrator to give your account access to a database."
      />
    );
  return (
    <Empty
      icon={Database}
      title={title}
      description="Your account is limited to sources that do not exist, or to none."
    >
      <Link href={withQuery("/admin/users", { edit: status.user.name })} className="button">
        Choose your sources
      </Link>
    </Empty>
  );
}

function CurrentScreen({ status, source }: { status: Status; source?: Source }): ReactNode {
  const { path, visit } = useStore(route);
  const workspace = useMemo(() => source && { status, source }, [status, source]);
  const found = screenAt(path);

  if (!found)
    return (
      <Empty icon={Compass} title="There is no page at this address">
        {WAY_OUT}
      </Empty>
    );
  const { role, bySource, sourceless, component: Component } = found.screen;
  if (!hasRole(status, role))
    return (
      <Empty
        icon={Lock}
        title={`This page is for ${role}s`}
        description="An administrator can change your role."
      >
        {WAY_OUT}
      </Empty>
    );
  if (!sourceless && status.sources.length === 0) return <NoSource status={status} />;
  if (!sourceless && !workspace)
    return (
      <Empty
        icon={Database}
        title="This source is not available"
        description="It does not exist, or an administrator has not given it to you."
      >
        {WAY_OUT}
      </Empty>
    );
  return (
    <WorkspaceContext value={workspace}>
      <Boundary subject="This page" attempt={visit}>
        <Suspense fallback={<Loading />}>
          <Component key={bySource ? source?.name : ""} params={found.params} />
        </Suspense>
      </Boundary>
    </WorkspaceContext>
  );
}

/** The frame around every screen. On a phone the sidebar is a drawer. */
export function Shell({ status }: { status: Status }): ReactNode {
  const current = useStore(route);
  const source = useChosenSource(status);
  // Each navigation makes a new route, which closes the drawer.
  const [drawerRoute, setDrawerRoute] = useState<typeof current>();
  const sidebar = <Sidebar status={status} source={source} />;
  useShortcuts(status);

  return (
    <div className="shell">
      <aside className="sidebar-dock">{sidebar}</aside>
      {drawerRoute === current && (
        <Dialog label="Menu" className="drawer" onClose={() => setDrawerRoute(undefined)}>
          {sidebar}
        </Dialog>
      )}
      <main>
        <header className="phone-bar">
          <button
            type="button"
            className="button quiet icon"
            aria-label="Menu"
            onClick={() => setDrawerRoute(current)}
          >
            <Menu />
          </button>
          Assay
          <Link href="/" className="button quiet icon" aria-label="New chat">
            <SquarePen />
          </Link>
        </header>
        {source && !source.ok && (
          <div className="banner">
            <Notice
              tone="error"
              title={`The database ${source.database || source.name} cannot be reached`}
              problem={source.error}
            />
          </div>
        )}
        {source && <CatalogProblems source={source} />}
        <CurrentScreen status={status} source={source} />
      </main>
      <Overlays status={status} />
      <Toaster />
    </div>
  );
}
