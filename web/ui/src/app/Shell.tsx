import { Menu, SquarePen } from "lucide-react";
import { useState, type ReactNode } from "react";

import { ChatScreen } from "../chat/ChatScreen";
import { Boundary } from "../common/Boundary";
import { Dialog } from "../common/Dialog";
import { Link } from "../common/Link";
import { Notice } from "../common/Notice";
import { route, type Route } from "../common/route";
import { useStore } from "../common/store";
import type { Status } from "../server/types";
import { CatalogProblems } from "./CatalogProblems";
import { Sidebar } from "./Sidebar";

function Screen({ current, status }: { current: Route; status: Status }): ReactNode {
  switch (current.screen) {
    case "chat":
      return (
        <Boundary key={current.id} subject="This chat">
          <ChatScreen id={current.id} isNew={current.isNew} status={status} />
        </Boundary>
      );
    case "missing":
      return (
        <div className="centered">
          <Notice tone="info" title="There is no page at this address">
            <Link href="/" className="button">
              New chat
            </Link>
          </Notice>
        </div>
      );
  }
}

/** The frame around every screen. On a phone the sidebar is a drawer. */
export function Shell({ status }: { status: Status }): ReactNode {
  const current = useStore(route);
  // Each navigation makes a new route, which closes the drawer.
  const [drawerRoute, setDrawerRoute] = useState<Route>();

  return (
    <div className="shell">
      <aside className="sidebar-dock">
        <Sidebar status={status} />
      </aside>
      {drawerRoute === current && (
        <Dialog label="Menu" className="drawer" onClose={() => setDrawerRoute(undefined)}>
          <Sidebar status={status} />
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
        {status.sources
          .filter((source) => !source.ok)
          .map((source) => (
            <div key={source.name} className="banner">
              <Notice
                tone="error"
                title={`The database ${source.database} cannot be reached`}
                problem={source.error}
              />
            </div>
          ))}
        <CatalogProblems
          problems={status.sources.flatMap(({ catalog }) => catalog?.problems ?? [])}
        />
        <Screen current={current} status={status} />
      </main>
    </div>
  );
}
