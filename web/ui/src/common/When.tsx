import type { ReactNode } from "react";

import { LOCALE } from "./format";

const FORMAT = new Intl.DateTimeFormat(LOCALE, { dateStyle: "medium", timeStyle: "short" });

/** A moment in the browser's zone. Its tooltip has the exact time in UTC. */
export function When({ at }: { at: string }): ReactNode {
  return (
    <time dateTime={at} title={at}>
      {FORMAT.format(new Date(at))}
    </time>
  );
}
