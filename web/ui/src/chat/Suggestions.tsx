import { ArrowRight } from "lucide-react";
import type { ReactNode } from "react";

interface Props {
  questions: string[];
  label?: string;
  onAsk: (question: string) => void;
}

export function Suggestions({ questions, label = "Suggested questions", onAsk }: Props): ReactNode {
  return (
    <ul className="suggestions" aria-label={label}>
      {[...new Set(questions)].map((question) => (
        <li key={question}>
          <button type="button" onClick={() => onAsk(question)}>
            {question}
            <ArrowRight />
          </button>
        </li>
      ))}
    </ul>
  );
}
