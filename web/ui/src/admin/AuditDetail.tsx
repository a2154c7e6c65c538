import { Fragment, type ReactNode } from "react";

import { CopyButton } from "../common/CopyButton";
import { Dialog } from "../common/Dialog";
import { Link } from "../common/Link";
import { setQuery } from "../common/route";
import { Loaded } from "../common/States";
import { type AuditEntry, useAuditFrom } from "../server/audit";
import { withQuery } from "../server/request";

function close(): void {
  setQuery({ entry: undefined });
}

function Entry({
  at,
  user,
  via,
  source,
  chat,
  action,
  verdict,
  detail,
  subject,
}: AuditEntry): ReactNode {
  const facts = {
    Action: action,
    Outcome: verdict,
    "Time (UTC)": at,
    User: user,
    Through: via,
    Source: source,
    Detail: detail,
  };
  return (
    <>
      <dl className="facts-list">
        {Object.entries(facts).map(
          ([name, value]) =>
            value && (
              <Fragment key={name}>
                <dt>{name}</dt>
                <dd>{value}</dd>
              </Fragment>
            ),
        )}
      </dl>
      {subject && (
        <pre className="code" tabIndex={0} role="group" aria-label="Subject">
          {subject}
        </pre>
      )}
      <div className="toolbar">
        {subject && <CopyButton text={subject} label="Copy the subject" />}
        {chat && (
          <Link href={withQuery("/admin/audit", { chat })} className="button quiet small">
            All entries of this chat
          </Link>
        )}
      </div>
    </>
  );
}

export function AuditDetail({ id }: { id: number }): ReactNode {
  return (
    <Dialog label="Audit entry" className="sheet wide" onClose={close}>
      <h2>Entry {id}</h2>
      <Loaded subject="The entry" resource={useAuditFrom(id)}>
        {({ entries: [entry] }) =>
          entry?.id === id ? (
            <Entry {...entry} />
          ) : (
            <p>There is no such entry. It may be older than the log is kept for.</p>
          )
        }
      </Loaded>
      <footer>
        <button type="button" className="button" onClick={close}>
          Close
        </button>
      </footer>
    </Dialog>
  );
}
