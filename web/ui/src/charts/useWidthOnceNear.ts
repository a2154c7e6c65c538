import { type RefObject, useEffect, useState } from "react";

const NEAR = { rootMargin: "100%", scrollMargin: "100%" };

/** An element's width, or 0 until it first comes near the view, so that a long chat opens quickly. */
export function useWidthOnceNear(ref: RefObject<HTMLElement | null>): number {
  const [width, setWidth] = useState(0);

  useEffect(() => {
    const element = ref.current;
    if (!element) return;
    const sizes = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 0));
    const approaches = new IntersectionObserver((entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      approaches.disconnect();
      sizes.observe(element);
    }, NEAR);
    approaches.observe(element);
    return () => {
      approaches.disconnect();
      sizes.disconnect();
    };
  }, [ref]);

  return width;
}
