import { Eye, Table2 } from "lucide-react";
import { useState, type ReactNode } from "react";

import { SearchBox } from "../common/Field";
import { countOf } from "../common/format";
import { Link } from "../common/Link";
import type { NamedTable } from "../server/workbench";
import { labelOf } from "./completion";

const AT_A_TIME = 100;

interface Props {
  tables: NamedTable[];
  hrefOf: (id: string) => string;
}

export function TableList({ tables, hrefOf }: Props): ReactNode {
  const [search, setSearch] = useState("");
  const [shown, setShown] = useState(AT_A_TIME);
  const wanted = search.trim().toLowerCase();
  const found = tables.filter((table) => labelOf(table).toLowerCase().includes(wanted));
  // Of the names that hold a word, the shortest is likeliest to be the word.
  if (wanted) found.sort((a, b) => a.name.length - b.name.length);

  return (
    <>
      <SearchBox
        label={`Search ${countOf(tables.length, "table")}`}
        value={search}
        onChange={setSearch}
      />
      <div className="bench-list">
        {found.length === 0 && (
          <p className="muted">{wanted ? "No table matches." : "The catalog has no tables."}</p>
        )}
        <ul aria-label="Tables">
          {found.slice(0, shown).map((table) => (
            <li key={table.id}>
              <Link className="bench-row" href={hrefOf(table.id)} title={labelOf(table)}>
                {table.view ? <Eye role="img" aria-label="View" /> : <Table2 />}
                <span>{table.name}</span>
                {table.schema && <small>{table.schema.name}</small>}
              </Link>
            </li>
          ))}
        </ul>
        {found.length > shown && (
          <button type="button" className="button quiet small" onClick={() => setShown(shown * 2)}>
            Show more of the {countOf(found.length, "table")}
          </button>
        )}
      </div>
    </>
  );
}
