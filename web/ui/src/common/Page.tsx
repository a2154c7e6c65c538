import type { ReactNode } from "react";

import { Link } from "./Link";
import { useTitle } from "./workspace";

interface HeaderProps {
  /** Also names the browser's tab. */
  title: string;
  description?: ReactNode;
  /** Buttons, at the far end. */
  actions?: ReactNode;
}

export function PageHeader({ title, description, actions }: HeaderProps): ReactNode {
  useTitle(title);
  return (
    <header className="page-header">
      <div>
        <h1>{title}</h1>
        {description && <p>{description}</p>}
      </div>
      {actions && <div className="toolbar">{actions}</div>}
    </header>
  );
}

interface PageProps extends HeaderProps {
  /** Uses the whole width, not a column. */
  wide?: boolean;
  children: ReactNode;
}

/** A screen that scrolls as one: its header, then its children with even gaps. */
export function Page({ wide, children, ...header }: PageProps): ReactNode {
  return (
    <div className={wide ? "page wide" : "page"}>
      <div>
        <PageHeader {...header} />
        {children}
      </div>
    </div>
  );
}

interface TabsProps {
  label: string;
  tabs: { label: string; href: string; current: boolean }[];
}

/** On a phone the current tab may lie past the edge. */
function reveal(tab: HTMLElement | null): void {
  const bar = tab?.parentElement;
  if (bar) bar.scrollLeft = tab.offsetLeft - bar.offsetLeft - bar.clientWidth / 2;
}

/** Tabs are links, so that each has an address. */
export function Tabs({ label, tabs }: TabsProps): ReactNode {
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map(({ label, href, current }) => (
        <Link
          key={href}
          href={href}
          ref={current ? reveal : undefined}
          aria-current={current ? "page" : undefined}
        >
          {label}
        </Link>
      ))}
    </nav>
  );
}
