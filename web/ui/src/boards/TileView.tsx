import { ArrowLeft, ArrowRight, LoaderCircle, Pencil, PinOff, RotateCw } from "lucide-react";
import { useMemo, useState, type ReactNode } from "react";

import { Confirm } from "../common/Confirm";
import { textIn } from "../common/Field";
import { LabelField } from "../common/LabelField";
import { Menu, MenuItem } from "../common/Menu";
import { Failed } from "../common/States";
import { toastFailure } from "../common/toast";
import { When } from "../common/When";
import { useWorkspaceOf, WorkspaceContext } from "../common/workspace";
import { ResultView } from "../results/ResultView";
import { Sql } from "../results/Sql";
import { changeTile, type Tile, unpinTile } from "../server/boards";
import type { Result } from "../server/types";
import { OpenItem } from "../workbench/OpenItem";
import { useTileRun } from "./useTileRun";

interface MenuProps {
  tile: Tile;
  onEarlier?: () => void;
  onLater?: () => void;
}

function TileMenu(props: MenuProps & { onRefresh: () => void }): ReactNode {
  const { tile, onEarlier, onLater, onRefresh } = props;
  const { id, title, sql, chart } = tile;
  const [dialog, setDialog] = useState<"retitle" | "unpin">();
  const close = (): void => setDialog(undefined);

  return (
    <>
      <Menu label="Tile actions">
        <MenuItem icon={RotateCw} onSelect={onRefresh}>
          Refresh
        </MenuItem>
        <MenuItem icon={Pencil} onSelect={() => setDialog("retitle")}>
          Change title
        </MenuItem>
        {onEarlier && (
          <MenuItem icon={ArrowLeft} onSelect={onEarlier}>
            Move earlier
          </MenuItem>
        )}
        {onLater && (
          <MenuItem icon={ArrowRight} onSelect={onLater}>
            Move later
          </MenuItem>
        )}
        <OpenItem sql={sql} title={title} chart={chart ?? undefined} />
        <MenuItem icon={PinOff} danger onSelect={() => setDialog("unpin")}>
          Unpin
        </MenuItem>
      </Menu>
      {dialog === "retitle" && (
        <Confirm
          title="Change title"
          action="Save"
          onConfirm={(form) => changeTile(id, { title: textIn(form, "title") })}
          onClose={close}
        >
          <LabelField label="Title" name="title" value={title} />
        </Confirm>
      )}
      {dialog === "unpin" && (
        <Confirm
          title="Unpin this tile?"
          action="Unpin"
          danger
          onConfirm={() => unpinTile(id)}
          onClose={close}
        >
          <p>“{title}” leaves the board, with its query.</p>
        </Confirm>
      )}
    </>
  );
}

function TileResult({ tile, result }: { tile: Tile; result: Result }): ReactNode {
  const { id, title, chart: saved } = tile;
  const chart = useMemo(
    () => (saved ? { ...saved, title, result: result.id } : undefined),
    [saved, title, result.id],
  );
  return (
    <ResultView
      title={title}
      result={result}
      chart={chart}
      origin={{ tileId: id }}
      layout="chart"
      sqlFixed
      onChartChange={(changed) => {
        // A chart without columns is one that the user is still choosing them for.
        if (changed?.y.length !== 0) changeTile(id, { chart: changed ?? null }).catch(toastFailure);
      }}
    />
  );
}

interface Props extends MenuProps {
  /** Counts the refreshes of the whole board. */
  round: number;
  onDrag: (isHeld: boolean) => void;
  /** Set while another tile is being dragged. */
  onDrop?: () => void;
}

/** Everything in a tile uses the tile's own source, whichever the sidebar has chosen. */
export function TileView({ round, onDrag, onDrop, ...menu }: Props): ReactNode {
  const { tile } = menu;
  const workspace = useWorkspaceOf(tile.source);
  const [ownRounds, setOwnRounds] = useState(0);
  const [isUnder, setIsUnder] = useState(false);
  const { run, problem, running } = useTileRun(tile.id, round + ownRounds);
  const refresh = (): void => setOwnRounds(ownRounds + 1);

  return (
    <WorkspaceContext value={workspace}>
      <section
        className={onDrop && isUnder ? "tile under" : "tile"}
        aria-label={tile.title}
        aria-busy={running}
        onDragOver={(event) => {
          if (onDrop) event.preventDefault();
          setIsUnder(true);
        }}
        onDragLeave={() => setIsUnder(false)}
        onDrop={() => {
          setIsUnder(false);
          onDrop?.();
        }}
      >
        <header>
          <h2 draggable onDragStart={() => onDrag(true)} onDragEnd={() => onDrag(false)}>
            {tile.title}
          </h2>
          {workspace.status.sources.length > 1 && <span className="tag">{tile.source}</span>}
          {running && <LoaderCircle className="spin" role="img" aria-label="Running" />}
          {run && (
            <small>
              Ran <When brief at={run.ranAt} />
            </small>
          )}
          <TileMenu {...menu} onRefresh={refresh} />
        </header>
        {run && <TileResult tile={tile} result={run.result} />}
        {problem && (
          <div className="tile-failure">
            <Failed title="This tile could not be run" problem={problem} onRetry={refresh} />
            <Sql sql={tile.sql} />
          </div>
        )}
        {!run && !problem && <div className="tile-waiting" />}
      </section>
    </WorkspaceContext>
  );
}
