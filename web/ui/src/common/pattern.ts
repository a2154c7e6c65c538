export type Params = Partial<Record<string, string>>;

/**
 * The decoded parts of a path that fits the pattern. `:name` takes one segment, `:name?` one or
 * none, and `*name` all that remain.
 */
export function matchPath(pattern: string, path: string): Params | undefined {
  let segments: string[];
  try {
    segments = path.split("/").filter(Boolean).map(decodeURIComponent);
  } catch {
    return undefined;
  }
  const params: Params = {};
  for (const part of pattern.split("/").filter(Boolean)) {
    const segment = part.startsWith("*") ? segments.splice(0).join("/") : segments.shift();
    if (!/^[:*]/.test(part)) {
      if (segment !== part) return undefined;
    } else if (segment) params[part.replace(/[:*?]/g, "")] = segment;
    else if (/^:\w+$/.test(part)) return undefined;
  }
  return segments.length === 0 ? params : undefined;
}

/** The part of a pattern before its first parameter. */
export function rootOf(pattern: string): string {
  return pattern.replace(/\/[:*].*/, "");
}
