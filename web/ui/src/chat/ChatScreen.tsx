import "./chat.css";

import { ArrowDown, MessageSquareOff } from "lucide-react";
import { useCallback, useEffect, useMemo, useRef, useState, type ReactNode } from "react";

import { ResultFinder } from "../checks/FigureMark";
import { Link } from "../common/Link";
import { Notice } from "../common/Notice";
import { chatPath, navigate, route } from "../common/route";
import { Empty, Failed, Loading } from "../common/States";
import { useStore } from "../common/store";
import {
  type ScreenProps,
  useWorkspace,
  useWorkspaceOf,
  WorkspaceContext,
} from "../common/workspace";
import type { Decision, Problem } from "../server/types";
import { ChatHeader } from "./ChatHeader";
import { lastChange } from "./ChatMenu";
import { Composer } from "./Composer";
import { Gradually } from "./Gradually";
import { Session } from "./session";
import { turnsOf } from "./turns";
import { type Owner, TurnView } from "./TurnView";
import { useFollow } from "./useFollow";
import { Welcome } from "./Welcome";

const ANNOUNCEMENTS: Record<string, string> = {
  complete: "The answer is ready",
  "awaiting-approval": "A query needs your approval",
};

const NEW_CHAT = (
  <Link href="/" className="button">
    New chat
  </Link>
);

function Unavailable({ problem, session }: { problem: Problem; session: Session }): ReactNode {
  if (problem.code === "not_found")
    return (
      <Empty
        icon={MessageSquareOff}
        title="This chat does not exist"
        description="It may have been deleted, or not be shared with you."
      >
        {NEW_CHAT}
      </Empty>
    );
  return (
    <div className="centered">
      <Failed
        title="This chat could not be loaded"
        problem={problem}
        onRetry={() => session.load()}
      />
    </div>
  );
}

function Conversation({ session }: { session: Session }): ReactNode {
  const { id } = session;
  const { status, source } = useWorkspace();
  const facts = useStore(session.facts);
  const phase = useStore(session.phase);
  const overtaken = useStore(session.overtaken);
  const turns = turnsOf(useStore(session.transcript.shown));
  const { error } = session.transcript;
  const { viewportRef, contentRef, following, follow } = useFollow(
    status.model.mode === "verified",
  );
  const inputRef = useRef<HTMLTextAreaElement>(null);

  /** The button that was pressed is about to go, so the keyboard continues from the input. */
  const watchTurn = useCallback(() => {
    follow();
    if (matchMedia("(pointer: fine)").matches) inputRef.current?.focus();
  }, [follow]);

  const running = phase.name === "working" || phase.name === "stopping";
  const empty = turns.length === 0 && phase.name === "idle";
  const mine = facts?.mine ?? true;

  const owner = useMemo((): Owner | undefined => {
    const resend = (messageId: string, text: string): boolean => {
      if (session.phase.get().name !== "idle") return false;
      void session.resend(messageId, text);
      watchTurn();
      return true;
    };
    return mine ? { chatId: id, resend } : undefined;
  }, [mine, id, session, watchTurn]);

  function ask(question: string): void {
    session.ask(question, source.name);
    navigate(chatPath(id));
    watchTurn();
  }

  function stop(): void {
    void session.stop();
    watchTurn();
  }

  function decide(decisions: Decision[]): void {
    void session.decide(decisions);
    watchTurn();
  }

  function retry(): void {
    session.retry();
    watchTurn();
  }

  return (
    <div className="chat" data-running={running}>
      {facts && <ChatHeader id={id} facts={facts} />}
      {phase.name === "loading" && turns.length === 0 && <Loading />}
      {phase.name === "unavailable" && <Unavailable problem={phase.problem} session={session} />}
      <div className="transcript" ref={viewportRef} hidden={turns.length === 0}>
        <div className="column" ref={contentRef}>
          <ResultFinder value={session.findResult}>
            {turns.length > 0 && (
              <Gradually>
                {turns.map(({ question, reply }, index) => (
                  <TurnView
                    key={question.id}
                    question={question}
                    reply={reply}
                    owner={owner}
                    latest={
                      mine && index === turns.length - 1
                        ? { running, error, ask, retry, decide }
                        : undefined
                    }
                  />
                ))}
              </Gradually>
            )}
          </ResultFinder>
        </div>
      </div>
      {empty && <Welcome onAsk={ask} />}
      <div className="dock column" hidden={phase.name === "unavailable"}>
        {!following && (
          <button
            type="button"
            className="button icon to-latest"
            aria-label="Go to the latest answer"
            onClick={follow}
          >
            <ArrowDown />
          </button>
        )}
        {overtaken && (
          <Notice
            tone="info"
            title="Your decision was not used"
            problem={{ message: "The chat had moved on in another tab, and is now up to date." }}
          />
        )}
        {mine ? (
          <Composer
            inputRef={inputRef}
            phase={phase.name}
            placeholder={
              turns.length > 0 ? "Ask another question" : "Ask a question about your data"
            }
            onAsk={ask}
            onStop={stop}
          />
        ) : (
          <Notice tone="info" title="This chat was shared with you, to read only">
            {NEW_CHAT}
          </Notice>
        )}
      </div>
      <p className="visually-hidden" role="status">
        {running
          ? "Working on the answer"
          : ANNOUNCEMENTS[turns.at(-1)?.reply?.metadata?.status ?? ""]}
      </p>
    </div>
  );
}

/** Everything in a chat uses the chat's own source, whichever the sidebar has chosen since. */
function OpenChat({ id, isNew }: { id: string; isNew: boolean }): ReactNode {
  const [session] = useState(() => Session.open(id, isNew));
  const workspace = useWorkspaceOf(useStore(session.facts)?.source);

  useEffect(() => void session.load(), [session]);
  useEffect(
    () =>
      lastChange.subscribe(() => {
        const [last, facts] = [lastChange.get(), session.facts.get()];
        if (last?.id === id && facts) session.facts.set({ ...facts, ...last.change });
      }),
    [id, session],
  );

  return (
    <WorkspaceContext value={workspace}>
      <Conversation session={session} />
    </WorkspaceContext>
  );
}

/** A new chat takes its visit's id, and so stays mounted when its first question gives it an address. */
export function ChatScreen({ params }: ScreenProps): ReactNode {
  const { visit } = useStore(route);
  const id = params.id ?? visit;
  return <OpenChat key={id} id={id} isNew={params.id === undefined} />;
}
