import { FileWarning } from "lucide-react";
import type { ReactNode } from "react";

import { fileAddress } from "../catalog/addresses";
import { Disclosure } from "../common/Disclosure";
import { countOf } from "../common/format";
import { Link } from "../common/Link";
import type { Source } from "../server/types";

/** Quiet, because answers go on from the catalog's last good files. */
export function CatalogProblems({ source }: { source: Source }): ReactNode {
  const problems = source.catalog?.problems ?? [];
  if (problems.length === 0) return null;
  return (
    <div className="catalog-problems" role="note">
      <Disclosure
        summary={
          <>
            <FileWarning className="wary" />
            <span>
              The catalog has {countOf(problems.length, "problem")}, so some edits are not in force
            </span>
          </>
        }
      >
        <ul aria-label="Catalog problems" tabIndex={0}>
          {problems.map(({ path, line, message }, index) => (
            <li key={index}>
              {path && (
                <Link href={fileAddress(path, line)} className="link">
                  <code>{line > 0 ? `${path}, line ${line}` : path}:</code>
                </Link>
              )}{" "}
              {message}
            </li>
          ))}
        </ul>
      </Disclosure>
    </div>
  );
}
