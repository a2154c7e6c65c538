import { useEffect, useState, type ReactNode } from "react";

const BATCH = 4;

/** Draws a long list from its end, a few items at a time, so that the page stays responsive. */
export function Gradually({ children }: { children: ReactNode[] }): ReactNode {
  const [first, setFirst] = useState(Math.max(children.length - BATCH, 0));

  useEffect(() => {
    if (first === 0) return;
    // One batch to a frame, or the browser would lay out several together.
    const frame = requestAnimationFrame(() => setFirst(Math.max(first - BATCH, 0)));
    return () => cancelAnimationFrame(frame);
  }, [first]);

  return children.slice(first);
}
