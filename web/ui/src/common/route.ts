import { newId } from "./id";
import { Store } from "./store";

export interface Route {
  path: string;
  query: URLSearchParams;
  /** New with each navigation, even to the same address. */
  visit: string;
}

function readAddress(visit = newId()): Route {
  return { path: location.pathname, query: new URLSearchParams(location.search), visit };
}

export const route = new Store(readAddress());

addEventListener("popstate", () => route.set(readAddress()));

export function navigate(href: string): void {
  if (href !== location.pathname + location.search) history.pushState(null, "", href);
  route.set(readAddress());
}

type QueryChanges = Record<string, string | undefined>;

/** The present address with some of its query changed. Empty values go. */
export function addressWith(changes: QueryChanges): string {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(changes)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  return url.pathname + url.search + url.hash;
}

/** Keeps a view's state in its address, with no new entry in the history. */
export function setQuery(changes: QueryChanges): void {
  history.replaceState(null, "", addressWith(changes));
  route.set(readAddress(route.get().visit));
}

export function chatPath(id: string): string {
  return `/chat/${id}`;
}
