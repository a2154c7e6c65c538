import "./chat.css";

import { useChat } from "@ai-sdk/react";
import { ArrowDown } from "lucide-react";
import { useEffect, useRef, useState, type ReactNode } from "react";

import { ResultFinder } from "../checks/FigureMark";
import { Link } from "../common/Link";
import { Notice } from "../common/Notice";
import { chatPath, navigate } from "../common/route";
import { useStore } from "../common/store";
import type { Decision, Problem, Status } from "../server/types";
import { Composer } from "./Composer";
import { Session } from "./session";
import { textOf, turnsOf } from "./turns";
import { TurnView } from "./TurnView";
import { useFollow } from "./useFollow";
import { Welcome } from "./Welcome";

const RENDER_INTERVAL_MS = 50;

const ANNOUNCEMENTS: Record<string, string> = {
  complete: "The answer is ready",
  "awaiting-approval": "A query needs your approval",
};

function Unavailable({ problem, session }: { problem: Problem; session: Session }): ReactNode {
  return (
    <div className="centered">
      {problem.code === "not_found" ? (
        <Notice
          tone="info"
          title="This chat does not exist"
          problem={{ message: "It may have been deleted." }}
        >
          <Link href="/" className="button">
            New chat
          </Link>
        </Notice>
      ) : (
        <Notice tone="error" title="This chat could not be loaded" problem={problem}>
          <button type="button" className="button" onClick={() => void session.load()}>
            Try again
          </button>
        </Notice>
      )}
    </div>
  );
}

interface Props {
  id: string;
  isNew: boolean;
  status: Status;
}

export function ChatScreen({ id, isNew, status }: Props): ReactNode {
  const [session] = useState(() => Session.open(id, isNew));
  const phase = useStore(session.phase);
  const overtaken = useStore(session.overtaken);
  const { messages: throttled, error } = useChat({
    chat: session.chat,
    throttle: RENDER_INTERVAL_MS,
  });
  const { viewportRef, contentRef, following, follow } = useFollow(
    status.model.mode === "verified",
  );
  const inputRef = useRef<HTMLTextAreaElement>(null);

  const running = phase.name === "working" || phase.name === "stopping";
  // The throttled copy lags, and a turn that has just ended would look interrupted in it.
  const messages = running ? throttled : session.chat.messages;
  const turns = turnsOf(messages);
  const title = turns[0] && textOf(turns[0].question);
  const empty = turns.length === 0 && phase.name === "idle";

  useEffect(() => void session.load(), [session]);
  useEffect(() => {
    document.title = title ? `${title} · Assay` : "Assay";
  }, [title]);

  /** The button that was pressed is about to go, so the keyboard continues from the input. */
  function watchTurn(): void {
    follow();
    if (matchMedia("(pointer: fine)").matches) inputRef.current?.focus();
  }

  function ask(question: string): void {
    session.ask(question);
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
    <div className="chat">
      {phase.name === "unavailable" && <Unavailable problem={phase.problem} session={session} />}
      <div className="transcript" ref={viewportRef} hidden={turns.length === 0}>
        <div className="column" ref={contentRef}>
          {title && <h1 className="visually-hidden">{title}</h1>}
          <ResultFinder value={session.findResult}>
            {turns.map(({ question, reply }, index) => (
              <TurnView
                key={question.id}
                question={question}
                reply={reply}
                latest={
                  index === turns.length - 1 ? { running, error, ask, retry, decide } : undefined
                }
              />
            ))}
          </ResultFinder>
        </div>
      </div>
      {empty && <Welcome status={status} onAsk={ask} />}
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
        <Composer
          inputRef={inputRef}
          phase={phase.name}
          placeholder={turns.length > 0 ? "Ask another question" : "Ask a question about your data"}
          onAsk={ask}
          onStop={stop}
        />
      </div>
      <p className="visually-hidden" role="status">
        {running
          ? "Working on the answer"
          : ANNOUNCEMENTS[turns.at(-1)?.reply?.metadata?.status ?? ""]}
      </p>
    </div>
  );
}
