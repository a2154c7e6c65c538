import { createContext, memo, use, type ReactNode } from "react";

import { PinItem } from "../boards/PinItem";
import { ResultView } from "../results/ResultView";
import type { ChartSpec, Result } from "../server/types";
import { OpenItem } from "../workbench/OpenItem";

interface Props {
  title?: string;
  result: Result;
  chart?: ChartSpec;
  sqlOpen?: boolean;
  isSearch?: boolean;
}

/** The chat's id, if it is the user's own and the server has stored the turn. */
export const StoredIn = createContext<string | undefined>(undefined);

/** A result in a chat, with the ways to take it elsewhere. */
export const ChatResult = memo(function ChatResult({ isSearch, ...view }: Props): ReactNode {
  const chatId = use(StoredIn);
  const origin = chatId ? { chatId } : undefined;

  if (isSearch) return <ResultView {...view} origin={origin} sqlFixed />;
  return (
    <ResultView
      {...view}
      origin={origin}
      actions={(shown) => (
        <>
          <PinItem shown={shown} chatId={shown.result === view.result ? chatId : undefined} />
          <OpenItem sql={shown.result.sql} title={view.title} chart={shown.chart} />
        </>
      )}
    />
  );
});
