import { useEffect, useEffectEvent } from "react";

import type { Status } from "../server/types";
import { overlay, useCommands } from "./commands";

const SEQUENCE_MS = 1500;

function isTyping(event: KeyboardEvent): boolean {
  // The editor's text is in a shadow root, which hides it from `target`.
  const [target] = event.composedPath();
  return (
    target instanceof HTMLElement &&
    (target.isContentEditable || target.closest("input, textarea, select, dialog, .menu") !== null)
  );
}

export function useShortcuts(status: Status): void {
  const commands = useCommands(status);
  const bound = useEffectEvent((pressed: string) =>
    commands.find(({ keys }) => keys?.join(" ") === pressed),
  );

  useEffect(() => {
    let previous: KeyboardEvent | undefined;

    function onKeyDown(event: KeyboardEvent): void {
      if (event.defaultPrevented || event.altKey) return;
      if (event.metaKey || event.ctrlKey) {
        if (event.key !== "k") return;
        event.preventDefault();
        overlay.set(overlay.get() === "palette" ? undefined : "palette");
        return;
      }
      if (isTyping(event)) return;
      const field = document.querySelector<HTMLElement>('main [aria-keyshortcuts="/"]');
      if (field && event.key === "/") {
        event.preventDefault();
        field.focus();
      }
      const lead = previous && event.timeStamp - previous.timeStamp < SEQUENCE_MS && previous.key;
      const command = bound(`${lead} ${event.key}`) ?? bound(event.key);
      previous = command ? undefined : event;
      if (!command) return;
      event.preventDefault();
      command.run();
    }

    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);
}
