import {
  Database,
  Keyboard,
  LogOut,
  type LucideIcon,
  Scale,
  SquarePen,
  SunMoon,
  UserCog,
} from "lucide-react";

import { rootOf } from "../common/pattern";
import { navigate } from "../common/route";
import { Store } from "../common/store";
import { toggleTheme } from "../common/theme";
import { toastFailure } from "../common/toast";
import { hasRole } from "../common/workspace";
import { signOut, useMe } from "../server/status";
import { forgetDrafts } from "../workbench/useDraft";
import type { Status } from "../server/types";
import { type Screen, SCREENS } from "./screens";
import { chooseSource, labelOf } from "./sources";

export interface Command {
  label: string;
  icon?: LucideIcon;
  /** Pressed one after another, outside any field. */
  keys?: string[];
  run: () => void;
}

export const MODIFIER = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl";

/** What lies over the screen. */
export const overlay = new Store<"palette" | "shortcuts" | undefined>(undefined);

export function useAccountCommands(): Command[] {
  const commands: Command[] = [
    { label: "Your account", icon: UserCog, run: () => navigate("/account") },
    { label: "Switch theme", icon: SunMoon, run: toggleTheme },
    {
      label: "Keyboard shortcuts",
      icon: Keyboard,
      keys: ["?"],
      run: () => overlay.set("shortcuts"),
    },
    { label: "Open-source licences", icon: Scale, run: () => navigate("/licences") },
  ];
  // The proxy would sign the user straight back in.
  if (useMe().data?.signedInBy !== "proxy")
    commands.push({
      label: "Sign out",
      icon: LogOut,
      run: () => void signOut().then(forgetDrafts).catch(toastFailure),
    });
  return commands;
}

export function screensFor(status: Status): Screen[] {
  return SCREENS.filter(({ role }) => hasRole(status, role));
}

function commandsIn({ path, nav, commands = {} }: Screen): Command[] {
  const places = Object.entries(commands).map(([label, href]) => ({
    label,
    icon: nav?.icon,
    run: () => navigate(href),
  }));
  if (!nav) return places;
  const run = (): void => navigate(rootOf(path));
  return [{ label: `Go to ${nav.label}`, icon: nav.icon, keys: ["g", nav.key], run }, ...places];
}

export function useCommands(status: Status): Command[] {
  const sources = status.sources.length > 1 ? status.sources : [];
  return [
    { label: "New chat", icon: SquarePen, keys: ["c"], run: () => navigate("/") },
    ...screensFor(status).flatMap(commandsIn),
    ...sources.map((source) => ({
      label: `Switch to ${labelOf(source, status)}`,
      icon: Database,
      run: () => chooseSource(source.name),
    })),
    ...useAccountCommands(),
  ];
}
