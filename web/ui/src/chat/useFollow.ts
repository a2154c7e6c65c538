import { useCallback, useEffect, useRef, useState, type RefObject } from "react";

const END_SLACK_PX = 24;

interface Follow {
  viewportRef: RefObject<HTMLDivElement | null>;
  contentRef: RefObject<HTMLDivElement | null>;
  following: boolean;
  follow: () => void;
}

/**
 * Keeps the end of growing content in view, until the user scrolls up or opens something in it.
 * Answers that arrive whole are read from their start, so the view goes no further than that.
 */
export function useFollow(arrivesWhole: boolean): Follow {
  const viewportRef = useRef<HTMLDivElement>(null);
  const contentRef = useRef<HTMLDivElement>(null);
  const pinned = useRef(true);
  const [following, setFollowing] = useState(true);

  useEffect(() => {
    const viewport = viewportRef.current;
    const content = contentRef.current;
    if (!viewport || !content) return;
    let lastTop = viewport.scrollTop;

    const atEnd = (): boolean =>
      viewport.scrollHeight - viewport.scrollTop - viewport.clientHeight < END_SLACK_PX;

    const observer = new ResizeObserver(() => {
      const start = (content.lastElementChild as HTMLElement | null)?.offsetTop ?? 0;
      const stopAtStart = arrivesWhole && Math.floor(viewport.scrollTop) <= start;
      if (pinned.current) viewport.scrollTop = stopAtStart ? start : viewport.scrollHeight;
      lastTop = viewport.scrollTop;
      setFollowing(atEnd());
    });
    observer.observe(content);
    observer.observe(viewport);

    const onScroll = (): void => {
      if (atEnd()) pinned.current = true;
      else if (viewport.scrollTop < lastTop) pinned.current = false;
      lastTop = viewport.scrollTop;
      setFollowing(atEnd());
    };
    const onClick = ({ target }: MouseEvent): void => {
      if (target instanceof Element && target.closest("[aria-expanded]")) pinned.current = false;
    };
    const listening = new AbortController();
    viewport.addEventListener("scroll", onScroll, { signal: listening.signal });
    viewport.addEventListener("click", onClick, { signal: listening.signal });

    return () => {
      observer.disconnect();
      listening.abort();
    };
  }, [arrivesWhole]);

  const follow = useCallback(() => {
    pinned.current = true;
    viewportRef.current?.scrollTo({ top: viewportRef.current.scrollHeight });
  }, []);

  return { viewportRef, contentRef, following, follow };
}
