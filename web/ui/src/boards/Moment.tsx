import type { ReactNode } from "react";

import { LOCALE } from "../common/format";

/** A past instant in the user's own zone: its time if that was today, and otherwise its day too. */
export function Moment({ at }: { at: string }): ReactNode {
  const date = new Date(at);
  const isToday = date.toDateString() === new Date().toDateString();
  return (
    <time dateTime={at} title={date.toLocaleString(LOCALE)}>
      {date.toLocaleString(LOCALE, {
        dateStyle: isToday ? undefined : "medium",
        timeStyle: "short",
      })}
    </time>
  );
}
