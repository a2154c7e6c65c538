import { CircleAlert, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

const ICONS = { error: CircleAlert, warning: TriangleAlert, info: Info };

interface Props {
  tone: keyof typeof ICONS;
  title?: string;
  problem?: { message: string; hint?: string };
  /** Buttons that remedy it. */
  children?: ReactNode;
}

export function Notice({ tone, title, problem, children }: Props): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div className={`notice ${tone}`} role={tone === "error" ? "alert" : "note"}>
      <Icon />
      <div className="notice-text">
        {title && <strong>{title}</strong>}
        {problem && <p>{problem.message}</p>}
        {problem?.hint && <p>{problem.hint}</p>}
      </div>
      {children}
    </div>
  );
}
