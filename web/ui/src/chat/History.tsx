import "./history.css";

import { LoaderCircle, Trash2 } from "lucide-react";
import { useActionState, useState, type ReactNode } from "react";

import { Dialog } from "../common/Dialog";
import { Link } from "../common/Link";
import { Notice } from "../common/Notice";
import { chatPath, navigate, route } from "../common/route";
import { useStore } from "../common/store";
import { deleteChat, problemOf, stopTurn, useChatPages } from "../server/api";
import type { ChatSummary, Problem } from "../server/types";
import { groupByAge } from "./ages";
import { runningSessions } from "./session";

function ConfirmDelete({ chat, onClose }: { chat: ChatSummary; onClose: () => void }): ReactNode {
  const [problem, action, pending] = useActionState(async (): Promise<Problem | null> => {
    try {
      await stopTurn(chat.id);
      await deleteChat(chat.id);
    } catch (error) {
      return problemOf(error);
    }
    onClose();
    if (location.pathname === chatPath(chat.id)) navigate("/");
    return null;
  }, null);

  return (
    <Dialog label="Delete chat" className="confirm" onClose={onClose}>
      <h2>Delete this chat?</h2>
      <p>“{chat.title}” and its answers will be gone for good.</p>
      {problem && <Notice tone="error" problem={problem} />}
      <form action={action}>
        <button type="button" className="button" onClick={onClose}>
          Cancel
        </button>
        <button type="submit" className="button danger" disabled={pending}>
          Delete
        </button>
      </form>
    </Dialog>
  );
}

export function History(): ReactNode {
  const { data: pages, error, setSize } = useChatPages();
  const current = useStore(route);
  const running = useStore(runningSessions);
  const [doomed, setDoomed] = useState<ChatSummary>();
  const groups = groupByAge(pages?.flatMap((page) => page.chats) ?? [], new Date());

  return (
    <nav className="history" aria-label="Chats">
      {error && !pages && <Notice tone="error" problem={error} />}
      {pages && groups.length === 0 && <p>Your chats will be listed here.</p>}
      {groups.map(({ age, chats }) => (
        <div key={age}>
          <p>{age}</p>
          <ul aria-label={age}>
            {chats.map((chat) => (
              <li key={chat.id}>
                <Link
                  href={chatPath(chat.id)}
                  title={chat.title}
                  aria-current={
                    current.screen === "chat" && current.id === chat.id ? "page" : undefined
                  }
                >
                  {running.some((session) => session.chat.id === chat.id) && (
                    <LoaderCircle className="spin" />
                  )}
                  <span>{chat.title}</span>
                </Link>
                <button
                  type="button"
                  className="button quiet icon small"
                  aria-label={`Delete “${chat.title}”`}
                  onClick={() => setDoomed(chat)}
                >
                  <Trash2 />
                </button>
              </li>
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
      {doomed && <ConfirmDelete chat={doomed} onClose={() => setDoomed(undefined)} />}
    </nav>
  );
}
