import { ArrowLeft, ChartColumn, ChartLine, Hash, Rows3 } from "lucide-react";
import type { ReactNode } from "react";

import { tableAddress } from "../catalog/addresses";
import { Link } from "../common/Link";
import { Loaded } from "../common/States";
import { useWorkspace } from "../common/workspace";
import { type TableStarters, useStarters } from "../server/workbench";
import { labelOf, spelt } from "./completion";
import type { Opening } from "./opening";

const ICONS = { browse: Rows3, count: Hash, category: ChartColumn, time: ChartLine };

interface Actions {
  onOpen: (opening: Opening) => void;
  onInsert: (text: string) => void;
}

function Contents(props: TableStarters & Actions): ReactNode {
  const { table, description, starters, onOpen, onInsert } = props;
  return (
    <>
      <h2>{labelOf(table)}</h2>
      {description && <p className="muted">{description}</p>}
      <p>
        <Link className="link" href={tableAddress(table.id)}>
          Open in the catalog
        </Link>
      </p>
      <h3>Start with</h3>
      <ul aria-label="Starter queries">
        {starters.map(({ kind, title, sql, chart }) => {
          const Icon = ICONS[kind];
          return (
            <li key={title}>
              <button
                type="button"
                className="bench-row"
                title={title}
                onClick={() => onOpen({ sql, chart, title: `${table.name}: ${title}` })}
              >
                <Icon />
                <span>{title}</span>
              </button>
            </li>
          );
        })}
      </ul>
      {table.columns.length > 0 && <h3>Columns</h3>}
      <ul aria-label="Columns">
        {table.columns.map((column) => (
          <li key={column.name}>
            <button
              type="button"
              className="bench-row"
              title={`Insert ${spelt(column)}`}
              onClick={() => onInsert(spelt(column))}
            >
              <span>{column.name}</span>
              <small>{column.type}</small>
            </button>
          </li>
        ))}
      </ul>
    </>
  );
}

export function TableDetail(props: Actions & { id: string; back: string }): ReactNode {
  const starters = useStarters(useWorkspace().source.name, props.id);
  return (
    <div className="bench-list">
      <Link href={props.back} className="button quiet small">
        <ArrowLeft />
        All tables
      </Link>
      <Loaded subject="The table" resource={starters}>
        {(found) => <Contents {...found} {...props} />}
      </Loaded>
    </div>
  );
}
