import { useState, type ReactNode } from "react";

import { LOCALE } from "../common/format";

const PAGE = 200;

interface Props<T> {
  items: T[];
  /** An item that must be among those shown. */
  reach?: number;
  children: (shown: T[]) => ReactNode;
}

/** Shows a long list a page at a time. */
export function Paged<T>({ items, reach = 0, children }: Props<T>): ReactNode {
  const [asked, setAsked] = useState(PAGE);
  const limit = Math.max(asked, reach + 1);
  return (
    <>
      {children(items.slice(0, limit))}
      {items.length > limit && (
        <button type="button" className="button" onClick={() => setAsked(limit + PAGE)}>
          Show more ({(items.length - limit).toLocaleString(LOCALE)} left)
        </button>
      )}
    </>
  );
}
