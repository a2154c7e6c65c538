import {
  BadgeCheck,
  Check,
  ChevronsUpDown,
  CircleUser,
  Database,
  Search,
  Sparkles,
  SquarePen,
} from "lucide-react";
import type { ReactNode } from "react";

import { History } from "../chat/History";
import { countOf, engineName } from "../common/format";
import { Link } from "../common/Link";
import { Logo } from "../common/Logo";
import { Menu, MenuItem } from "../common/Menu";
import { rootOf } from "../common/pattern";
import { route } from "../common/route";
import { useStore } from "../common/store";
import { hasRole } from "../common/workspace";
import type { Source, Status } from "../server/types";
import { MODIFIER, overlay, screensFor, useAccountCommands } from "./commands";
import { SetupReminder } from "./SetupReminder";
import { chooseSource, labelOf } from "./sources";

function describe({ ok, engine, catalog }: Source): string {
  const product = engineName(engine);
  if (!ok) return product ? `${product} · not connected` : "Not connected";
  if (!catalog) return product;
  const views = catalog.views ? `, ${countOf(catalog.views, "view")}` : "";
  return `${product} · ${countOf(catalog.tables - catalog.views, "table")}${views}`;
}

function Fact({ name, detail }: { name: string; detail: string }): ReactNode {
  return (
    <span className="fact">
      <span title={name}>{name}</span>
      <small title={detail}>{detail}</small>
    </span>
  );
}

interface Props {
  status: Status;
  source?: Source;
}

function SourceFact({ status, source }: Required<Props>): ReactNode {
  return (
    <>
      <Database className={source.ok ? undefined : "bad"} />
      <Fact name={labelOf(source, status)} detail={describe(source)} />
    </>
  );
}

function SourceSwitcher({ status, source }: Required<Props>): ReactNode {
  const face = (
    <>
      <span className="visually-hidden">Source:</span>
      <SourceFact status={status} source={source} />
      <ChevronsUpDown />
    </>
  );
  return (
    <Menu label="Sources" className="fact-row switcher" face={face}>
      {status.sources.map((other) => (
        <MenuItem key={other.name} onSelect={() => chooseSource(other.name)}>
          <SourceFact status={status} source={other} />
          {other === source && <Check />}
        </MenuItem>
      ))}
    </Menu>
  );
}

function Places({ status }: Props): ReactNode {
  const { path } = useStore(route);
  return (
    <nav className="places" aria-label="Screens">
      <Link href="/" aria-current={path === "/" ? "page" : undefined}>
        <SquarePen />
        New chat
      </Link>
      {screensFor(status).map(({ path: pattern, nav }) => {
        const root = rootOf(pattern);
        const inside = `${path}/`.startsWith(`${root}/`);
        return (
          nav && (
            <Link key={root} href={root} aria-current={inside ? "page" : undefined}>
              <nav.icon />
              {nav.label}
            </Link>
          )
        );
      })}
    </nav>
  );
}

export function Sidebar({ status, source }: Props): ReactNode {
  const { sources, model, user } = status;
  const commands = useAccountCommands();
  const account = (
    <>
      <CircleUser />
      <span className="visually-hidden">Account:</span>
      <Fact name={user.name} detail={user.role} />
      <ChevronsUpDown />
    </>
  );

  return (
    <div className="sidebar">
      <div className="brand">
        <Logo size={22} />
        <span>Assay</span>
        <button type="button" className="button quiet small" onClick={() => overlay.set("palette")}>
          <Search />
          <span className="visually-hidden">Search and commands</span>
          <kbd aria-hidden>{MODIFIER} K</kbd>
        </button>
      </div>
      {source && sources.length > 1 && <SourceSwitcher status={status} source={source} />}
      <Places status={status} />
      <History />
      {hasRole(status, "administrator") && <SetupReminder />}
      <div className="facts">
        <ul aria-label="Connections">
          {source && sources.length === 1 && (
            <li className="fact-row">
              <SourceFact status={status} source={source} />
            </li>
          )}
          <li className="fact-row">
            {model.mode === "model" ? <Sparkles /> : <BadgeCheck />}
            {model.mode === "model" ? (
              <Fact name={model.name} detail={model.provider} />
            ) : (
              <Fact name="No model" detail="Verified questions only" />
            )}
          </li>
        </ul>
        <Menu label="Account" className="fact-row" face={account}>
          {commands.map(({ label, icon, run }) => (
            <MenuItem key={label} icon={icon} onSelect={run}>
              {label}
            </MenuItem>
          ))}
        </Menu>
      </div>
    </div>
  );
}
