import "./boards.css";

import { LayoutDashboard } from "lucide-react";
import type { ReactNode } from "react";

import { countOf } from "../common/format";
import { Link } from "../common/Link";
import { When } from "../common/When";
import { Page } from "../common/Page";
import { Empty, Loaded } from "../common/States";
import type { ScreenProps } from "../common/workspace";
import { useBoards } from "../server/boards";
import { BoardMenu } from "./BoardMenu";
import { BoardView } from "./BoardView";

function BoardList(): ReactNode {
  const resource = useBoards();
  return (
    <Page title="Boards" description="Pinned results, run again each time you look.">
      <Loaded subject="Your boards" resource={resource}>
        {({ boards }) =>
          boards.length === 0 ? (
            <Empty
              icon={LayoutDashboard}
              title="No boards yet"
              description="Open the menu under any result or chart, and choose “Pin to a board”."
            >
              <Link href="/" className="button">
                Ask a question
              </Link>
            </Empty>
          ) : (
            <ul className="board-list" aria-label="Boards">
              {boards.map(({ id, name, tileCount, updatedAt }) => (
                <li key={id}>
                  <Link href={`/boards/${id}`} className="card">
                    <LayoutDashboard />
                    <strong>{name}</strong>
                    <small>
                      {countOf(tileCount, "tile")} · Changed <When brief at={updatedAt} />
                    </small>
                  </Link>
                  <BoardMenu id={id} name={name} onDeleted={() => resource.mutate()} />
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
    </Page>
  );
}

export default function Boards({ params: { id } }: ScreenProps): ReactNode {
  return id ? <BoardView key={id} id={id} /> : <BoardList />;
}
