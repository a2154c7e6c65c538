import type { ReactNode } from "react";

interface Props {
  title: string;
  description?: ReactNode;
  /** Buttons, at the far end of the heading. */
  actions?: ReactNode;
  children?: ReactNode;
}

/** A titled part of a Page. */
export function Section({ title, description, actions, children }: Props): ReactNode {
  return (
    <section className="section" aria-label={title}>
      <header>
        <div>
          <h2>{title}</h2>
          {description && <p className="muted">{description}</p>}
        </div>
        {actions && <div className="toolbar">{actions}</div>}
      </header>
      {children}
    </section>
  );
}
