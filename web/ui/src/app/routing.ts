import { matchPath, type Params } from "../common/pattern";
import { type Screen, SCREENS } from "./screens";

export function screenAt(path: string): { screen: Screen; params: Params } | undefined {
  for (const screen of SCREENS) {
    const params = matchPath(screen.path, path);
    if (params) return { screen, params };
  }
  return undefined;
}
