import type { ReactNode } from "react";

import { colorOf, type Series } from "./plot";

export function Swatch({ index }: { index: number }): ReactNode {
  return <span className="swatch" style={{ background: colorOf(index) }} />;
}

export function Legend({
  series,
  secondAxis,
}: {
  series: Series[];
  secondAxis?: string;
}): ReactNode {
  if (series.length < 2) return null;
  return (
    <ul className="legend" aria-label="Legend">
      {series.map(({ name, axis }, index) => (
        <li key={index}>
          <Swatch index={index} />
          {name}
          {axis === "second" && ` (${secondAxis} axis)`}
        </li>
      ))}
    </ul>
  );
}

interface TipProps {
  heading?: string;
  lines: { name: string; text: string; series?: number }[];
}

/** The exact values under the pointer. */
export function Tip({ heading, lines }: TipProps): ReactNode {
  return (
    <div className="tip" role="status">
      {heading && <strong>{heading}</strong>}
      {lines.map(({ name, text, series }, index) => (
        <p key={index}>
          {series !== undefined && <Swatch index={series} />}
          <span>{name}</span>
          <b>{text}</b>
        </p>
      ))}
    </div>
  );
}
