/** Every screen. Routing, the sidebar, the command palette and the shortcuts all read this table. */
import { BookOpen, LayoutDashboard, type LucideIcon, Settings, SquareTerminal } from "lucide-react";
import { type ComponentType, lazy } from "react";

import { ChatScreen } from "../chat/ChatScreen";
import type { ScreenProps } from "../common/workspace";
import type { Role } from "../server/types";

export interface Screen {
  /** A pattern for `matchPath`. The first screen that fits is shown. */
  path: string;
  /** The least role that is offered it. */
  role: Role;
  /** `lazy(() => import("../folder/Screen"))`, for all but the chat, which most visits open. */
  component: ComponentType<ScreenProps>;
  /** Its link in the sidebar and the palette. G and then `key` goes there. */
  nav?: { label: string; icon: LucideIcon; key: string };
  /** It shows one source, so its address names that, and choosing another starts it afresh. */
  bySource?: boolean;
  /** It is shown even to a user who has no source, so it cannot call `useWorkspace`. */
  sourceless?: boolean;
  /** Further places in it, for the palette: each one's label and address. */
  commands?: Record<string, string>;
}

// prettier-ignore
export const SCREENS: Screen[] = [
  { path: "/", role: "viewer", component: ChatScreen },
  { path: "/chat/:id", role: "viewer", component: ChatScreen },
  { path: "/boards/:id?", role: "viewer", component: lazy(() => import("../boards/Boards")), nav: { label: "Boards", icon: LayoutDashboard, key: "b" } },
  { path: "/catalog/:view?/*subject", role: "viewer", component: lazy(() => import("../catalog/CatalogScreen")), nav: { label: "Catalog", icon: BookOpen, key: "d" }, bySource: true, commands: { "Schema map": "/catalog/map" } },
  { path: "/workbench", role: "editor", component: lazy(() => import("../workbench/Workbench")), nav: { label: "Workbench", icon: SquareTerminal, key: "w" }, bySource: true, commands: { "Query history": "/workbench?panel=history" } },
  { path: "/admin/:section?", role: "administrator", component: lazy(() => import("../admin/Administration")), nav: { label: "Administration", icon: Settings, key: "a" }, sourceless: true, commands: { "Sources": "/admin/sources", "Add a source": "/admin/sources?add=1", "Users": "/admin/users", "Add a user": "/admin/users?add=viewer", "All API tokens": "/admin/tokens", "Audit log": "/admin/audit", "Usage": "/admin/usage", "Feedback on answers": "/admin/feedback" } },
  { path: "/account", role: "viewer", component: lazy(() => import("../account/Account")), sourceless: true },
  { path: "/licences", role: "viewer", component: lazy(() => import("../licences/Licences")), sourceless: true },
];
