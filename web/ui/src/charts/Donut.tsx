import type { ReactNode } from "react";
import { Pie, PieChart, Tooltip } from "recharts";

import { Swatch, Tip } from "./Key";
import { formatHeadline, formatShare } from "./numbers";
import { colorOf } from "./plot";
import type { Slice } from "./slices";

const SIZE_PX = 220;

function tipOf(slice: Slice | undefined): ReactNode {
  return (
    slice && (
      <Tip heading={slice.name} lines={[{ name: formatShare(slice.share), text: slice.text }]} />
    )
  );
}

export function Donut({ slices, title }: { slices: Slice[]; title: string }): ReactNode {
  return (
    <div className="donut">
      <PieChart aria-label={title} width={SIZE_PX} height={SIZE_PX}>
        <Tooltip
          isAnimationActive={false}
          content={({ payload }) => tipOf(payload[0]?.payload as Slice | undefined)}
        />
        <Pie
          data={slices.map((slice, index) => ({ ...slice, fill: colorOf(index) }))}
          dataKey="value"
          innerRadius="60%"
          outerRadius="100%"
          startAngle={90}
          endAngle={-270}
          stroke="var(--surface)"
          strokeWidth={2}
          rootTabIndex={-1}
          isAnimationActive={false}
        />
      </PieChart>
      <ul aria-label="Legend">
        {slices.map(({ name, text, share }, index) => (
          <li key={index}>
            <Swatch index={index} />
            <span>{name}</span>
            <small>{formatHeadline(text)}</small>
            <b>{formatShare(share)}</b>
          </li>
        ))}
      </ul>
    </div>
  );
}
