/** Which source the user is working in: the one that the address names, or else the last chosen. */
import { useEffect } from "react";

import { rootOf } from "../common/pattern";
import { navigate, route, setQuery } from "../common/route";
import { Store, useStore } from "../common/store";
import type { Source, Status } from "../server/types";
import { screenAt } from "./routing";

const STORAGE_KEY = "assay-source";

const lastChosen = new Store(localStorage.getItem(STORAGE_KEY));

function remember(name: string): void {
  localStorage.setItem(STORAGE_KEY, name);
  lastChosen.set(name);
}

/** What was open in one source means nothing in another, so the screen starts afresh. */
export function chooseSource(name: string): void {
  const { path } = route.get();
  const screen = screenAt(path)?.screen;
  remember(name);
  if (screen?.bySource) navigate(rootOf(screen.path));
  else if (path.startsWith("/chat/")) navigate("/");
  else setQuery({ source: undefined });
}

/** Undefined if the user has no source, or the address names one that they do not have. */
export function useChosenSource({ sources }: Status): Source | undefined {
  const { path, query } = useStore(route);
  const last = useStore(lastChosen);
  const named = query.get("source");
  const source = sources.find(({ name }) => name === (named ?? last));
  const chosen = named ? source : (source ?? sources[0]);
  const name = chosen?.name;
  const unnamed = !named && sources.length > 1 && screenAt(path)?.screen.bySource;

  useEffect(() => {
    if (name && named) remember(name);
    else if (unnamed) setQuery({ source: name });
  }, [name, named, unnamed]);
  return chosen;
}

/** A lone source has a name only for the API's sake. */
export function labelOf({ name, demo, database }: Source, { sources }: Status): string {
  if (sources.length > 1) return name;
  return demo ? "Demo shop" : database || name;
}
