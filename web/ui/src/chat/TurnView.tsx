import { Globe, RefreshCw, RotateCw } from "lucide-react";
import { lazy, memo, Suspense, use, type ReactNode } from "react";

import { Approvals } from "../approval/Approvals";
import { CheckSummary } from "../checks/CheckSummary";
import { ResultFinder } from "../checks/FigureMark";
import { SaveQuery } from "../checks/SaveQuery";
import { Boundary } from "../common/Boundary";
import { CopyButton } from "../common/CopyButton";
import { Notice } from "../common/Notice";
import { useRole } from "../common/workspace";
import { ApiError } from "../server/request";
import type { Decision, Message, VerifiedQuery } from "../server/types";
import { ChatResult, StoredIn } from "./ChatResult";
import { Question } from "./Question";
import { Rating } from "./Rating";
import { Steps } from "./Steps";
import { Suggestions } from "./Suggestions";
import { approvalsOf, blocksOf, savableOf, stepsOf, textOf, type Turn } from "./turns";

const Markdown = lazy(() => import("./Markdown"));

/** What only the last turn of a chat has. */
interface Latest {
  running: boolean;
  error?: Error;
  ask: (question: string) => void;
  retry: () => void;
  decide: (decisions: Decision[]) => void;
}

/** What only a chat's owner has. */
export interface Owner {
  chatId: string;
  /** False while an answer is running. */
  resend: (messageId: string, text: string) => boolean;
}

interface EndingProps {
  reply?: Message;
  latest?: Latest;
  owner?: Owner;
  savable?: VerifiedQuery;
}

function Footer({ reply, latest, owner, savable }: EndingProps & { reply: Message }): ReactNode {
  const maySave = useRole("editor");
  const summary = reply.metadata ?? {};
  return (
    <>
      <CheckSummary summary={summary} />
      <footer className="reply-footer">
        {summary.timeZone && (
          <span>
            <Globe />
            Times in {summary.timeZone}
          </span>
        )}
        <CopyButton text={textOf(reply)} label="Copy answer" />
        {latest && (
          <button type="button" className="button quiet small" onClick={latest.retry}>
            <RotateCw />
            Retry
          </button>
        )}
        {maySave && savable && <SaveQuery {...savable} />}
        {owner && <Rating key={reply.id} chatId={owner.chatId} reply={reply} />}
      </footer>
    </>
  );
}

/** How a turn that is no longer running ended. */
function Ending(props: EndingProps): ReactNode {
  const { reply, latest, owner } = props;
  const { status, mode, error, suggestions } = reply?.metadata ?? {};
  const retry = latest && (
    <button type="button" className="button" onClick={latest.retry}>
      <RotateCw />
      Try again
    </button>
  );

  if (reply && status === "complete") {
    if (mode === "model" || mode === "verified") return <Footer {...props} reply={reply} />;
    const label = mode === "question" ? "Choices" : undefined;
    return (
      latest &&
      suggestions && <Suggestions questions={suggestions} label={label} onAsk={latest.ask} />
    );
  }
  if (status === "awaiting-approval") return null;
  if (status === "stopped")
    return (
      <Notice tone="info" title="Stopped before the answer was finished">
        {retry}
      </Notice>
    );

  if (!reply && !owner) return <Notice tone="info" title="This question has no answer yet" />;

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
  owner?: Owner;
  latest?: Latest;
}

/** Memoised, so that streaming into a long chat renders its last turn alone. */
export const TurnView = memo(function TurnView({
  question,
  reply,
  latest,
  owner,
}: Props): ReactNode {
  const running = latest?.running ?? false;
  const parts = reply?.parts ?? [];
  const findResult = use(ResultFinder);
  const blocks = blocksOf(parts, (id) => findResult(id)?.result);
  const requests = reply ? approvalsOf(reply) : [];
  const correcting = running && parts.some((part) => part.type === "data-superseded");
  const writing = parts.findLast((part) => part.type !== "step-start")?.type === "text";

  return (
    <article className="turn" aria-busy={running}>
      <Question
        text={textOf(question)}
        isLast={latest !== undefined}
        onResend={owner && ((text) => owner.resend(question.id, text))}
      />
      <StoredIn value={running ? undefined : owner?.chatId}>
        <Steps steps={stepsOf(parts)} running={running} writing={writing} />
        {correcting && (
          <p className="quiet-note">
            <RefreshCw />A first draft had figures that are not in the results, so it is being
            rewritten.
          </p>
        )}
        {blocks.map((block) =>
          block.kind === "text" ? (
            <Boundary key={block.key} subject="This text" attempt={block.text}>
              <Suspense>
                <Markdown
                  text={block.text}
                  unfinished={reply?.metadata?.status !== "complete"}
                  figures={block.isAnswer ? reply?.metadata?.figures : undefined}
                />
              </Suspense>
            </Boundary>
          ) : (
            <ChatResult
              key={block.key}
              title={block.title}
              result={block.result}
              chart={block.chart}
              isSearch={block.isSearch}
            />
          ),
        )}
      </StoredIn>
      {requests[0] && !owner && (
        <Notice tone="info" title="A query was put to this chat's owner for approval" />
      )}
      {requests[0] && owner && (
        <Approvals
          key={requests[0].approval.id}
          requests={requests}
          sending={running}
          problem={latest?.error instanceof ApiError ? latest.error : undefined}
          onDecided={latest?.decide}
        />
      )}
      {!running && (
        <Ending
          reply={reply}
          latest={latest}
          owner={owner}
          savable={savableOf({ question, reply }, blocks)}
        />
      )}
    </article>
  );
});
