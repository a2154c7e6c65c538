import { BadgeCheck, Globe, RotateCw } from "lucide-react";
import { lazy, memo, Suspense, type ReactNode } from "react";

import { CopyButton } from "../common/CopyButton";
import { Notice } from "../common/Notice";
import { ResultCard } from "../results/ResultCard";
import { ApiError } from "../server/api";
import type { Message } from "../server/types";
import type { Session } from "./session";
import { Steps } from "./Steps";
import { Suggestions } from "./Suggestions";
import { blocksOf, findResult, stepsOf, textOf, type Turn } from "./turns";

const Markdown = lazy(() => import("./Markdown"));

/** What only the last turn of a chat has. */
interface Latest {
  running: boolean;
  error?: Error;
  ask: (question: string) => void;
  retry: () => void;
}

function Footer({ reply }: { reply: Message }): ReactNode {
  const { mode, timeZone } = reply.metadata ?? {};
  return (
    <footer className="reply-footer">
      {mode === "verified" && (
        <span
          className="badge"
          title="A saved, reviewed query was run on the live data. No model took part."
        >
          <BadgeCheck />
          Verified query
        </span>
      )}
      {timeZone && (
        <span>
          <Globe />
          Times in {timeZone}
        </span>
      )}
      <CopyButton text={textOf(reply)} label="Copy answer" />
    </footer>
  );
}

/** How a turn that is no longer running ended. */
function Ending({ reply, latest }: { reply?: Message; latest?: Latest }): ReactNode {
  const { status, mode, error, suggestions } = reply?.metadata ?? {};
  const retry = latest && (
    <button type="button" className="button" onClick={latest.retry}>
      <RotateCw />
      Try again
    </button>
  );

  if (reply && status === "complete") {
    if (mode !== "unanswered") return <Footer reply={reply} />;
    return latest && suggestions && <Suggestions questions={suggestions} onAsk={latest.ask} />;
  }
  if (status === "stopped")
    return (
      <Notice tone="info" title="Stopped before the answer was finished">
        {retry}
      </Notice>
    );

  const refusal = !reply && latest?.error instanceof ApiError ? latest.error : undefined;
  const problem = error ?? refusal;
  if (problem)
    return (
      <Notice tone="error" title="This question could not be answered" problem={problem}>
        {retry}
      </Notice>
    );

  const message = reply
    ? "The connection closed before the answer was finished, so it may be incomplete."
    : "No answer arrived.";
  return (
    <Notice tone="error" title="The answer was interrupted" problem={{ message }}>
      {retry}
    </Notice>
  );
}

interface Props extends Turn {
  session: Session;
  latest?: Latest;
}

/** Memoised, so that streaming into a long chat renders its last turn alone. */
export const TurnView = memo(function TurnView({
  session,
  question,
  reply,
  latest,
}: Props): ReactNode {
  const running = latest?.running ?? false;
  const parts = reply?.parts ?? [];
  const blocks = blocksOf(parts, (id) => findResult(session.chat.messages, id));
  const writing = parts.findLast((part) => part.type !== "step-start")?.type === "text";

  return (
    <article className="turn" aria-busy={running}>
      <h2 className="question">{textOf(question)}</h2>
      <Steps steps={stepsOf(parts)} running={running} writing={writing} />
      {blocks.map((block) =>
        block.kind === "text" ? (
          <Suspense key={block.key}>
            <Markdown text={block.text} unfinished={reply?.metadata?.status !== "complete"} />
          </Suspense>
        ) : (
          <ResultCard
            key={block.key}
            title={block.title}
            result={block.result}
            chart={block.chart}
          />
        ),
      )}
      {!running && <Ending reply={reply} latest={latest} />}
    </article>
  );
});
