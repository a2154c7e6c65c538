import { generateId } from "ai";

import { Store } from "./store";

export type Route = { screen: "chat"; id: string; isNew: boolean } | { screen: "missing" };

function routeOf(path: string): Route {
  if (path === "/") return { screen: "chat", id: generateId(), isNew: true };
  const id = /^\/chat\/([\w-]{1,128})\/?$/.exec(path)?.[1];
  return id ? { screen: "chat", id, isNew: false } : { screen: "missing" };
}

export const route = new Store(routeOf(location.pathname));

addEventListener("popstate", () => {
  route.set(routeOf(location.pathname));
});

export function chatPath(id: string): string {
  return `/chat/${id}`;
}

export function navigate(path: string): void {
  if (path !== location.pathname) history.pushState(null, "", path);
  route.set(routeOf(path));
}
