import { Compass, Pin, RotateCw } from "lucide-react";
import { useState, type ReactNode } from "react";

import { countOf } from "../common/format";
import { Link } from "../common/Link";
import { Page } from "../common/Page";
import { navigate } from "../common/route";
import { Empty, Loaded } from "../common/States";
import { toastFailure } from "../common/toast";
import { type Board, changeBoard, useBoard } from "../server/boards";
import { hasCode } from "../server/request";
import { BoardMenu } from "./BoardMenu";
import { TileView } from "./TileView";

interface Props {
  board: Board;
  /** Shows a change before the server has confirmed it. */
  onChange: (board: Board) => unknown;
}

function Tiles({ board, onChange, round }: Props & { round: number }): ReactNode {
  const { id, tiles } = board;
  const [dragged, setDragged] = useState<number>();

  function move(from: number, to: number): void {
    const moved = tiles.toSpliced(from, 1).toSpliced(to, 0, ...tiles.slice(from, from + 1));
    onChange({ ...board, tiles: moved });
    changeBoard(id, { order: moved.map((tile) => tile.id) }).catch(toastFailure);
  }

  if (tiles.length === 0)
    return (
      <Empty
        icon={Pin}
        title="Nothing is pinned here"
        description="Open the menu under any result or chart, and choose “Pin to a board”."
      />
    );
  return (
    <div className="tiles">
      {tiles.map((tile, index) => (
        <TileView
          key={tile.id}
          tile={tile}
          round={round}
          onEarlier={index > 0 ? () => move(index, index - 1) : undefined}
          onLater={index < tiles.length - 1 ? () => move(index, index + 1) : undefined}
          onDrag={(isHeld) => setDragged(isHeld ? index : undefined)}
          onDrop={
            dragged === undefined || dragged === index ? undefined : () => move(dragged, index)
          }
        />
      ))}
    </div>
  );
}

export function BoardView({ id }: { id: string }): ReactNode {
  const resource = useBoard(id);
  const [round, setRound] = useState(0);
  const { data: board, error, mutate } = resource;

  if (hasCode(error, "not_found"))
    return (
      <Empty
        icon={Compass}
        title="There is no such board"
        description="It was deleted, or it is somebody else's."
      >
        <Link href="/boards" className="button">
          Your boards
        </Link>
      </Empty>
    );
  return (
    <Page
      wide
      title={board?.name ?? "Board"}
      description={board && countOf(board.tiles.length, "tile")}
      actions={
        board && (
          <>
            <button type="button" className="button" onClick={() => setRound(round + 1)}>
              <RotateCw />
              Refresh
            </button>
            <BoardMenu
              id={id}
              name={board.name}
              className="button icon"
              onDeleted={() => navigate("/boards")}
            />
          </>
        )
      }
    >
      <Loaded subject="The board" resource={resource}>
        {(found) => (
          <Tiles
            board={found}
            round={round}
            onChange={(changed) => mutate(changed, { revalidate: false })}
          />
        )}
      </Loaded>
    </Page>
  );
}
