import { ThumbsDown, ThumbsUp } from "lucide-react";
import type { ReactNode } from "react";

import type { DataColumn } from "../common/DataTable";
import { Link } from "../common/Link";
import { Section } from "../common/Section";
import { Empty } from "../common/States";
import type { AuditEntry } from "../server/audit";
import { withQuery } from "../server/request";
import { AuditTable } from "./AuditTable";

/** An entry's detail is the rating, and then any comment. */
const RATING = /^(up|down|withdrawn)(?:: )?/;

function Rating({ detail }: AuditEntry): ReactNode {
  if (detail.startsWith("up"))
    return (
      <span className="tag good">
        <ThumbsUp />
        Good
      </span>
    );
  if (detail.startsWith("down"))
    return (
      <span className="tag bad">
        <ThumbsDown />
        Bad
      </span>
    );
  return <span className="tag">Withdrawn</span>;
}

const COLUMNS: DataColumn<AuditEntry>[] = [
  { header: "Rating", cell: (entry) => <Rating {...entry} /> },
  {
    header: "Question",
    cell: ({ subject, detail }) => (
      <>
        <p className="excerpt">{subject}</p>
        <p className="comment muted">{detail.replace(RATING, "")}</p>
      </>
    ),
  },
  {
    header: "Actions",
    kind: "actions",
    cell: ({ chat }) => (
      <Link href={withQuery("/admin/audit", { chat })} className="button quiet small">
        See what ran
      </Link>
    ),
  },
];

export function Feedback(): ReactNode {
  return (
    <Section
      title="Feedback"
      description="How people rated their answers. A bad one often points to something that the catalog should say."
    >
      <AuditTable
        filter={{ action: "feedback" }}
        columns={COLUMNS}
        empty={
          <Empty
            icon={ThumbsUp}
            title="No feedback yet"
            description="The thumbs under an answer leave their ratings here."
          />
        }
      />
    </Section>
  );
}
