import { type RefObject, useEffect, useState } from "react";

/** A table this narrow is drawn whole. */
const FEW_COLUMNS = 12;
/** Columns come and go in groups, so that scrolling sideways seldom redraws the rows. */
const GROUP = 3;

/** The first column in or near view, and the one after the last. Widths may be in any unit. */
export function useColumnsInView(
  scrollerRef: RefObject<HTMLElement | null>,
  widths: number[],
): [number, number] {
  const [first, setFirst] = useState(0);
  const [end, setEnd] = useState(FEW_COLUMNS);
  const few = widths.length <= FEW_COLUMNS;

  useEffect(() => {
    const scroller = scrollerRef.current;
    if (!scroller || few) return;
    let total = 0;
    const edges = widths.map((width) => (total += width));
    const update = (): void => {
      const { scrollLeft, scrollWidth, clientWidth } = scroller;
      const columnAt = (px: number): number =>
        edges.filter((edge) => edge < (px / scrollWidth) * total).length;
      setFirst(Math.max(Math.floor((columnAt(scrollLeft) - 1) / GROUP) * GROUP, 0));
      setEnd(Math.ceil((columnAt(scrollLeft + clientWidth) + 2) / GROUP) * GROUP);
    };
    const observer = new ResizeObserver(update);
    observer.observe(scroller);
    scroller.addEventListener("scroll", update);
    return () => {
      observer.disconnect();
      scroller.removeEventListener("scroll", update);
    };
  }, [scrollerRef, widths, few]);

  return few ? [0, widths.length] : [Math.min(first, widths.length - 1), end];
}
