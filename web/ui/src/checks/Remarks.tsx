import "./checks.css";

import { Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

import { Disclosure } from "../common/Disclosure";
import { headlineOf, isMild } from "../results/warnings";
import type { Remarks as RemarkLists } from "../server/types";

/** One row of a `dl.terms`; nothing if there are no texts. */
export function Term({ name, texts = [] }: { name: string; texts?: string[] }): ReactNode {
  if (texts.length === 0) return null;
  return (
    <div>
      <dt>{name}</dt>
      {texts.map((text, index) => (
        <dd key={index}>{text}</dd>
      ))}
    </div>
  );
}

interface Props extends Partial<RemarkLists> {
  /** Further terms. */
  children?: ReactNode;
}

/** What the checks and the model said of a query. A warning's technical account is folded. */
export function Remarks({ warnings = [], assumptions, caveats, children }: Props): ReactNode {
  return (
    <>
      {warnings.map((warning, index) => (
        <div key={index} className="finding">
          <Disclosure
            summary={
              <>
                {isMild(warning) ? <Info /> : <TriangleAlert className="wary" />}
                <span>{headlineOf(warning)}</span>
              </>
            }
          >
            <p>{warning.message}</p>
          </Disclosure>
        </div>
      ))}
      <dl className="terms">
        {children}
        <Term name="Assumptions" texts={assumptions} />
        <Term name="Caveats" texts={caveats} />
      </dl>
    </>
  );
}
