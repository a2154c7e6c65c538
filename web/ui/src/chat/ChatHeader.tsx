import { Database, Link2 } from "lucide-react";
import { useState, type ReactNode } from "react";

import { useTitle, useWorkspace } from "../common/workspace";
import type { OpenedChat } from "../server/types";
import { ChatMenu, ShareDialog } from "./ChatMenu";

export function ChatHeader({ id, facts }: { id: string; facts: OpenedChat }): ReactNode {
  const { status } = useWorkspace();
  const [sharing, setSharing] = useState(false);
  useTitle(facts.title);

  return (
    <header className="chat-header">
      <h1>{facts.title}</h1>
      {status.sources.length > 1 && (
        <span className="tag" title="The source that this chat asks">
          <Database />
          {facts.source}
        </span>
      )}
      {facts.mine && (
        <div>
          <button type="button" className="button quiet small" onClick={() => setSharing(true)}>
            <Link2 />
            {facts.shared ? "Shared" : "Share"}
          </button>
          <ChatMenu label="Chat actions" id={id} facts={facts} />
        </div>
      )}
      {sharing && <ShareDialog id={id} facts={facts} onClose={() => setSharing(false)} />}
    </header>
  );
}
