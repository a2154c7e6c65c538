import type { ReactNode } from "react";

import { LOCALE } from "./format";

const DAY_AND_TIME = new Intl.DateTimeFormat(LOCALE, { dateStyle: "medium", timeStyle: "short" });
const TIME = new Intl.DateTimeFormat(LOCALE, { timeStyle: "short" });

/** A moment in the browser's zone; `brief` leaves out today's date. Its tooltip is exact, in UTC. */
export function When({ at, brief }: { at: string; brief?: boolean }): ReactNode {
  const date = new Date(at);
  const isToday = date.toDateString() === new Date().toDateString();
  return (
    <time dateTime={at} title={at}>
      {(brief && isToday ? TIME : DAY_AND_TIME).format(date)}
    </time>
  );
}
