import "./overlays.css";

import { MessageSquare, Search } from "lucide-react";
import { useId, useState, type KeyboardEvent, type ReactNode } from "react";

import { Dialog } from "../common/Dialog";
import { isComposing } from "../common/keys";
import { chatPath, navigate } from "../common/route";
import { useStore } from "../common/store";
import { useSettled } from "../common/useSettled";
import { useChatPages } from "../server/chats";
import type { Status } from "../server/types";
import { type Command, useCommands, MODIFIER, overlay } from "./commands";

const MOST_CHATS = 8;

const FIXED_SHORTCUTS = [
  { label: "Search and commands", keys: [MODIFIER, "K"] },
  { label: "Go to the question box", keys: ["/"] },
  { label: "Send the question", keys: ["Enter"] },
  { label: "Add a line", keys: ["Shift", "Enter"] },
  { label: "Stop the answer, or leave the question box", keys: ["Esc"] },
  { label: "Run or save, in an editor", keys: [MODIFIER, "Enter"] },
];

function close(): void {
  overlay.set(undefined);
}

function Keys({ keys = [] }: { keys?: string[] }): ReactNode {
  return keys.map((key, index) => (
    <kbd key={index}>{key.length > 1 ? key : key.toUpperCase()}</kbd>
  ));
}

function reveal(option: HTMLElement | null): void {
  option?.scrollIntoView({ block: "nearest" });
}

function useMatches(status: Status, text: string): Command[] {
  const search = useSettled(text);
  const { data: pages, isLoading } = useChatPages(search);
  const words = text.toLowerCase().split(/\s+/);
  const fits = (label: string): boolean =>
    words.every((word) => label.toLowerCase().includes(word));
  // Until the server answers this search, the chats are those of an earlier one.
  const stale = isLoading || search !== text;
  const chats = (pages?.[0]?.chats ?? []).filter(({ title }) => !stale || fits(title));
  return [
    ...useCommands(status).filter(({ label }) => fits(label)),
    ...chats.slice(0, MOST_CHATS).map(({ id, title }) => ({
      label: title,
      icon: MessageSquare,
      run: () => navigate(chatPath(id)),
    })),
  ];
}

function Palette({ status }: { status: Status }): ReactNode {
  const id = useId();
  const [text, setText] = useState("");
  const [cursor, setCursor] = useState(0);
  const matches = useMatches(status, text.trim());
  const active = Math.min(cursor, matches.length - 1);

  function run(command: Command | undefined): void {
    if (!command) return;
    close();
    command.run();
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (isComposing(event)) return;
    const step = { ArrowDown: 1, ArrowUp: matches.length - 1 }[event.key];
    if (step) setCursor((active + step) % matches.length);
    else if (event.key === "Enter") run(matches[active]);
    else return;
    event.preventDefault();
  }

  return (
    <Dialog label="Search and commands" className="palette" onClose={close}>
      <label>
        <Search />
        <input
          role="combobox"
          aria-label="Command or chat"
          aria-expanded={matches.length > 0}
          aria-controls={id}
          aria-activedescendant={active < 0 ? undefined : `${id}-${active}`}
          placeholder="Type a command, or search your chats"
          value={text}
          onChange={({ target }) => {
            setText(target.value);
            setCursor(0);
          }}
          onKeyDown={onKeyDown}
        />
      </label>
      <ul id={id} role="listbox" aria-label="Matches" hidden={matches.length === 0}>
        {matches.map(({ label, icon: Icon, keys }, index) => (
          <li
            key={index}
            id={`${id}-${index}`}
            ref={index === active ? reveal : undefined}
            role="option"
            aria-selected={index === active}
            onPointerMove={() => setCursor(index)}
            onClick={() => run(matches[index])}
          >
            {Icon && <Icon />}
            <span>{label}</span>
            <div aria-hidden>
              <Keys keys={keys} />
            </div>
          </li>
        ))}
      </ul>
      {matches.length === 0 && <p>Nothing matches.</p>}
    </Dialog>
  );
}

function Shortcuts({ status }: { status: Status }): ReactNode {
  const shortcuts = [...FIXED_SHORTCUTS, ...useCommands(status).filter(({ keys }) => keys)];
  return (
    <Dialog label="Keyboard shortcuts" className="sheet" onClose={close}>
      <h2>Keyboard shortcuts</h2>
      <dl className="shortcuts">
        {shortcuts.map(({ label, keys }) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>
              <Keys keys={keys} />
            </dd>
          </div>
        ))}
      </dl>
      <footer>
        <button type="button" className="button" onClick={close}>
          Close
        </button>
      </footer>
    </Dialog>
  );
}

export function Overlays({ status }: { status: Status }): ReactNode {
  const shown = useStore(overlay);
  if (shown === "palette") return <Palette status={status} />;
  return shown && <Shortcuts status={status} />;
}
