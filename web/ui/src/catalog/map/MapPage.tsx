import { EyeOff } from "lucide-react";
import type { ReactNode } from "react";

import { countOf } from "../../common/format";
import { Link } from "../../common/Link";
import { PageHeader } from "../../common/Page";
import { navigate, route } from "../../common/route";
import { Empty, Loaded } from "../../common/States";
import { useStore } from "../../common/store";
import { useWorkspace } from "../../common/workspace";
import { type SchemaMap, useSchemaMap } from "../../server/catalog";
import { mapAddress } from "../addresses";
import { Diagram } from "./Diagram";

function extentOf({ tables, joins, total, centre, full }: SchemaMap): string {
  const all = countOf(total, "table");
  if (tables.length === total) return `All ${all}, with ${countOf(joins.length, "join")}.`;
  const shown = `${tables.length} of ${all}, around ${centre}.`;
  if (full) return `${shown} The map holds no more: choose a table in the tree to start from it.`;
  if (tables.some(({ more }) => more > 0))
    return `${shown} Press a number to add that table’s neighbours.`;
  return `${shown} No other table joins these.`;
}

export default function MapPage(): ReactNode {
  const steps = useStore(route).query.getAll("table");
  const resource = useSchemaMap(useWorkspace().source.name, steps);
  const { data } = resource;

  function expand(table: string): void {
    const start = steps.length > 0 ? steps : [data?.centre ?? table];
    navigate(mapAddress(...start, table));
  }

  return (
    <div className="catalog-fill">
      <PageHeader
        title="Schema map"
        description={data && extentOf(data)}
        actions={
          steps.length > 0 && (
            <Link href={mapAddress(...steps.slice(0, -1))} className="button">
              {steps.length > 1 ? "Step back" : "Reset"}
            </Link>
          )
        }
      />
      <Loaded subject="The map" resource={resource}>
        {(map) =>
          map.tables.length === 0 ? (
            <Empty icon={EyeOff} title="No tables to show" />
          ) : (
            <Diagram
              map={map}
              focus={steps.at(-1) ?? map.centre}
              onExpand={map.full ? undefined : expand}
            />
          )
        }
      </Loaded>
      <p className="quiet-note">
        An arrow points to the table that is referred to, and is dashed if the join is a guess.
      </p>
    </div>
  );
}
