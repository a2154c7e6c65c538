import { useState, type ReactNode } from "react";

import { countOf } from "../common/format";
import { Logo } from "../common/Logo";
import { Notice } from "../common/Notice";
import { useWorkspace } from "../common/workspace";
import { useSuggestions } from "../server/queries";
import { Suggestions } from "./Suggestions";

const FIRST_SUGGESTIONS = 6;

interface Props {
  onAsk: (question: string) => void;
}

export function Welcome({ onAsk }: Props): ReactNode {
  const { status, source } = useWorkspace();
  const { data, error } = useSuggestions(source.name);
  const [limit, setLimit] = useState(FIRST_SUGGESTIONS);
  const questions = data?.questions ?? [];

  return (
    <div className="welcome">
      <div className="column">
        <Logo size={36} />
        <h1>What would you like to know?</h1>
        <p className="lead">
          Ask{" "}
          {status.sources.length > 1 && (
            <>
              about <strong>{source.name}</strong>{" "}
            </>
          )}
          in plain language. Each answer comes with the data behind it.
          {source.demo && " This is a demo shop with made-up data."}
        </p>
        {/* A database that is down has its own banner. */}
        {error && source.ok && (
          <Notice tone="error" title="Suggested questions could not be loaded" problem={error} />
        )}
        <Suggestions questions={questions.slice(0, limit)} onAsk={onAsk} />
        {questions.length > limit && (
          <button type="button" className="button quiet small" onClick={() => setLimit(Infinity)}>
            Show {countOf(questions.length - limit, "more question")}
          </button>
        )}
        {status.model.mode === "verified" && (
          <p className="aside">
            No model is connected, so Assay answers only verified questions. To ask anything, start
            it with <code>ANTHROPIC_API_KEY</code>, <code>OPENAI_API_KEY</code> or{" "}
            <code>DEEPSEEK_API_KEY</code> set, or <code>OPENAI_BASE_URL</code> for a local model.
          </p>
        )}
      </div>
    </div>
  );
}
