import { ThumbsDown, ThumbsUp } from "lucide-react";
import { useState, type ReactNode } from "react";

import { Confirm } from "../common/Confirm";
import { Field, textIn } from "../common/Field";
import { toast, toastFailure } from "../common/toast";
import { sendFeedback } from "../server/chats";
import type { Feedback, Message } from "../server/types";

/** Pressing the chosen thumb again takes the rating back. */
export function Rating({ chatId, reply }: { chatId: string; reply: Message }): ReactNode {
  const [rating, setRating] = useState(reply.metadata?.feedback?.rating ?? null);
  const [explaining, setExplaining] = useState(false);

  async function send(feedback: Feedback): Promise<void> {
    await sendFeedback(chatId, reply.id, feedback);
    setRating(feedback.rating);
    if (feedback.rating) toast("Your feedback is saved");
  }

  function press(thumb: "up" | "down"): void {
    if (thumb === "down" && rating !== "down") setExplaining(true);
    else send({ rating: thumb === rating ? null : thumb }).catch(toastFailure);
  }

  const button = (thumb: "up" | "down", label: string, icon: ReactNode): ReactNode => (
    <button
      type="button"
      className="button quiet icon small"
      aria-label={label}
      title={label}
      aria-pressed={rating === thumb}
      onClick={() => press(thumb)}
    >
      {icon}
    </button>
  );

  return (
    <div className="rating">
      {button("up", "Good answer", <ThumbsUp />)}
      {button("down", "Bad answer", <ThumbsDown />)}
      {explaining && (
        <Confirm
          title="What was wrong?"
          action="Send feedback"
          onConfirm={(form) =>
            send({ rating: "down", comment: textIn(form, "comment").trim() || undefined })
          }
          onClose={() => setExplaining(false)}
        >
          <Field
            label="Comment (optional)"
            hint="It is kept on this server, to help improve the catalog."
          >
            <textarea name="comment" maxLength={4000} />
          </Field>
        </Confirm>
      )}
    </div>
  );
}
