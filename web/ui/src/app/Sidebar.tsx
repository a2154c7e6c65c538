import { BadgeCheck, Database, LogOut, Sparkles, SquarePen, SunMoon } from "lucide-react";
import { useState, type ReactNode } from "react";

import { History } from "../chat/History";
import { countOf } from "../common/format";
import { Link } from "../common/Link";
import { Logo } from "../common/Logo";
import { Notice } from "../common/Notice";
import { problemOf, signOut } from "../server/api";
import type { Problem, Source, Status } from "../server/types";
import { toggleTheme } from "./theme";

const ENGINES = { postgres: "PostgreSQL", sqlite: "SQLite" };

function describe({ ok, engine, catalog }: Source): string {
  if (!ok) return `${ENGINES[engine]} · not connected`;
  if (!catalog) return ENGINES[engine];
  const views = catalog.views ? `, ${countOf(catalog.views, "view")}` : "";
  return `${ENGINES[engine]} · ${countOf(catalog.tables - catalog.views, "table")}${views}`;
}

function Fact({
  icon,
  name,
  detail,
}: {
  icon: ReactNode;
  name: string;
  detail: string;
}): ReactNode {
  return (
    <li>
      {icon}
      <div>
        <span title={name}>{name}</span>
        <small>{detail}</small>
      </div>
    </li>
  );
}

export function Sidebar({ status: { sources, model } }: { status: Status }): ReactNode {
  const [problem, setProblem] = useState<Problem>();

  function leave(): void {
    signOut().catch((error: unknown) => setProblem(problemOf(error)));
  }

  return (
    <div className="sidebar">
      <div className="brand">
        <Logo size={22} />
        <span>Assay</span>
        <button
          type="button"
          className="button quiet icon"
          aria-label="Switch theme"
          title="Switch theme"
          onClick={toggleTheme}
        >
          <SunMoon />
        </button>
        <button
          type="button"
          className="button quiet icon"
          aria-label="Sign out"
          title="Sign out"
          onClick={leave}
        >
          <LogOut />
        </button>
      </div>
      {problem && <Notice tone="error" problem={problem} />}
      <Link href="/" className="button new-chat">
        <SquarePen />
        New chat
      </Link>
      <History />
      <ul className="facts" aria-label="Connections">
        {sources.map((source) => (
          <Fact
            key={source.name}
            icon={<Database className={source.ok ? undefined : "bad"} />}
            name={source.demo ? "Demo shop" : source.database}
            detail={describe(source)}
          />
        ))}
        {model.mode === "model" ? (
          <Fact icon={<Sparkles />} name={model.name} detail={model.provider} />
        ) : (
          <Fact icon={<BadgeCheck />} name="No model" detail="Verified questions only" />
        )}
      </ul>
    </div>
  );
}
