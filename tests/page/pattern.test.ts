import { expect, test } from "vitest";
import { matchPath } from "../../web/ui/src/common/pattern.ts";

test.each([
  ["/", "/", {}],
  ["/", "/chat", undefined],
  ["/chat/:id", "/chat/a%2Fb/", { id: "a/b" }],
  ["/chat/:id", "/chat", undefined],
  ["/chat/:id", "/chat/%", undefined],
  ["/boards/:id?", "/boards", {}],
  ["/files/*path", "/files/tables/a%20b.yaml", { path: "tables/a b.yaml" }],
  ["/files/*path", "/filesystem", undefined],
])("%s takes from %s: %j", (pattern, path, params) => {
  expect(matchPath(pattern, path)).toEqual(params);
});
