import "./history.css";

import { Link2, LoaderCircle } from "lucide-react";
import { useState, type ReactNode } from "react";

import { SearchBox } from "../common/Field";
import { Link } from "../common/Link";
import { Notice } from "../common/Notice";
import { chatPath, route } from "../common/route";
import { useStore } from "../common/store";
import { useSettled } from "../common/useSettled";
import { useChatPages } from "../server/chats";
import type { ChatSummary } from "../server/types";
import { groupByAge } from "./ages";
import { ChatMenu } from "./ChatMenu";
import { runningSessions } from "./session";

function Entry({ chat }: { chat: ChatSummary }): ReactNode {
  const { id, title, shared } = chat;
  const current = useStore(route).path === chatPath(id);
  const running = useStore(runningSessions).some((session) => session.id === id);
  return (
    <li>
      <Link href={chatPath(id)} title={title} aria-current={current ? "page" : undefined}>
        {running && <LoaderCircle className="spin" />}
        <span>{title}</span>
        {shared && <Link2 className="muted" role="img" aria-label="(shared)" />}
      </Link>
      <ChatMenu label={`Actions for “${title}”`} id={id} facts={chat} />
    </li>
  );
}

export function History(): ReactNode {
  const [text, setText] = useState("");
  const search = useSettled(text.trim());
  const { data: pages, error, isLoading, setSize } = useChatPages(search);
  const groups = groupByAge(pages?.flatMap((page) => page.chats) ?? [], new Date());

  return (
    <nav className="history" aria-label="Chats">
      {(groups.length > 0 || text || search || (pages && isLoading)) && (
        <SearchBox label="Search chats" value={text} onChange={setText} />
      )}
      <div className="history-list">
        {error && <Notice tone="error" problem={error} />}
        {pages && groups.length === 0 && (
          <p>{search ? "No chat matches." : "Your chats will be listed here."}</p>
        )}
        {groups.map(({ age, chats }) => (
          <div key={age}>
            <p>{age}</p>
            <ul aria-label={age}>
              {chats.map((chat) => (
                <Entry key={chat.id} chat={chat} />
              ))}
            </ul>
          </div>
        ))}
        {pages?.at(-1)?.more && (
          <button
            type="button"
            className="button quiet small"
            onClick={() => void setSize(pages.length + 1)}
          >
            Show older chats
          </button>
        )}
      </div>
    </nav>
  );
}
