import type { ComponentProps, MouseEvent, ReactNode } from "react";

import { navigate } from "./route";

/** A link to another view of the page. */
export function Link(props: ComponentProps<"a"> & { href: string }): ReactNode {
  function follow(event: MouseEvent): void {
    // A modifier key asks the browser for a new tab or window.
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(props.href);
  }

  return <a {...props} onClick={follow} />;
}
