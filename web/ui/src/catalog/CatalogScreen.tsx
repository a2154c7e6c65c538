import "./catalog.css";

import { ChevronLeft, Compass } from "lucide-react";
import { lazy, Suspense, type ReactNode } from "react";

import { Boundary } from "../common/Boundary";
import { Link } from "../common/Link";
import { Page } from "../common/Page";
import { Empty, Loading } from "../common/States";
import { type ScreenProps, useRole, useWorkspace } from "../common/workspace";
import { useTables } from "../server/catalog";
import { useFileList } from "../server/catalogFiles";
import { HOME } from "./addresses";
import { DriftReport } from "./DriftReport";
import { Overview } from "./Overview";
import { StoredEdits } from "./StoredEdits";
import { TablePage } from "./table/TablePage";
import { TreePane } from "./tree/TreePane";

const FilePage = lazy(() => import("./files/FilePage"));
const MapPage = lazy(() => import("./map/MapPage"));

function View({ view, subject }: { view?: string; subject?: string }): ReactNode {
  const isEditor = useRole("editor");

  if (!view) return <Overview />;
  if (view === "map") return <MapPage />;
  if (view === "tables" && subject) return <TablePage key={subject} id={subject} />;
  if (isEditor && view === "files" && subject) return <FilePage key={subject} path={subject} />;
  if (isEditor && view === "drift")
    return (
      <Page title="Drift" description="Where the catalog and the database disagree.">
        <DriftReport />
      </Page>
    );
  const forEditors = !isEditor && (view === "files" || view === "drift");
  return (
    <Empty
      icon={Compass}
      title={forEditors ? "This page is for editors" : "There is no page at this address"}
    />
  );
}

/** The tree stays while the view beside it changes. A phone shows one or the other. */
export default function CatalogScreen({ params: { view, subject } }: ScreenProps): ReactNode {
  const { source } = useWorkspace();
  const tables = useTables(source.name);
  const files = useFileList(useRole("editor") ? source.name : null);

  return (
    <>
      <StoredEdits edits={files.data?.edits ?? []} />
      <div className="catalog" data-view={view ?? "home"}>
        <TreePane tables={tables} files={files} view={view} subject={subject} />
        <div className="catalog-view">
          <Link href={HOME} className="catalog-back">
            <ChevronLeft />
            Catalog
          </Link>
          <Boundary subject="This view" attempt={view}>
            <Suspense fallback={<Loading />}>
              <View view={view} subject={subject} />
            </Suspense>
          </Boundary>
        </div>
      </div>
    </>
  );
}
