import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";
import { repository } from "../support/paths.ts";

const withoutCode = (file: string) => readFileSync(file, "utf8").replace(/^```.*?^```/gms, "");

function anchorsOf(file: string): string[] {
  return [...withoutCode(file).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test("every link in the docs leads to a file, and to a heading that it has", () => {
  const pages = globSync([join(repository, "*.md"), join(repository, "docs/*.md")]);
  const links = pages.flatMap((page) =>
    [...withoutCode(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].map(
      ([, path, anchor]) => ({ page, file: path ? resolve(dirname(page), path) : page, anchor }),
    ),
  );

  const broken = links.filter(
    ({ file, anchor }) => !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor)),
  );

  expect(links.length).toBeGreaterThan(100);
  expect(broken).toEqual([]);
});
