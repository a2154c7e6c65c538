import { ChartColumn } from "lucide-react";
import type { ReactNode } from "react";

import { type DataColumn, DataTable } from "../common/DataTable";
import { LOCALE } from "../common/format";
import { Link } from "../common/Link";
import { addressWith, route, setQuery } from "../common/route";
import { Section } from "../common/Section";
import { Segments } from "../common/Segments";
import { Empty, Loaded } from "../common/States";
import { useStore } from "../common/store";
import { type UsageRow, useUsage } from "../server/accounts";

const PERIODS = [7, 30, 90, 365];
const USUAL_PERIOD = 30;

interface Total {
  key: string;
  turns: number;
  tokens: number;
}

function sum(key: string, rows: UsageRow[]): Total {
  return {
    key,
    turns: rows.reduce((total, { turns }) => total + turns, 0),
    tokens: rows.reduce((total, { tokens }) => total + tokens, 0),
  };
}

function totalsBy(field: "user" | "day", rows: UsageRow[]): Total[] {
  return [...Map.groupBy(rows, (row) => row[field])].map(([key, group]) => sum(key, group));
}

interface TotalsProps {
  label: string;
  first: DataColumn<Total>;
  totals: Total[];
}

function Totals({ label, first, totals }: TotalsProps): ReactNode {
  const most = Math.max(1, ...totals.map(({ tokens }) => tokens));
  const columns: DataColumn<Total>[] = [
    first,
    { header: "Questions", kind: "number", cell: ({ turns }) => turns.toLocaleString(LOCALE) },
    {
      header: "Model tokens",
      kind: "number",
      cell: ({ tokens }) => (
        <>
          {tokens.toLocaleString(LOCALE)}
          <span className="share" aria-hidden>
            <span style={{ width: `${(100 * tokens) / most}%` }} />
          </span>
        </>
      ),
    },
  ];
  return <DataTable label={label} columns={columns} rows={totals} keyOf={({ key }) => key} />;
}

function Report({ rows }: { rows: UsageRow[] }): ReactNode {
  if (rows.length === 0) return <Empty icon={ChartColumn} title="No questions in this period" />;
  const { turns, tokens } = sum("", rows);
  const users = totalsBy("user", rows).sort((a, b) => b.tokens - a.tokens || b.turns - a.turns);
  const figures = { Questions: turns, "Model tokens": tokens, "People who asked": users.length };
  return (
    <>
      <dl className="headline-figures">
        {Object.entries(figures).map(([name, value]) => (
          <div key={name} className="card">
            <dt className="muted">{name}</dt>
            <dd>{value.toLocaleString(LOCALE)}</dd>
          </div>
        ))}
      </dl>
      <div className="side-by-side">
        <Totals
          label="By user"
          first={{
            header: "User",
            cell: ({ key }) => (
              <Link href={addressWith({ user: key })} className="entry-link">
                {key}
              </Link>
            ),
          }}
          totals={users}
        />
        <Totals
          label="By day"
          first={{ header: "Day", cell: ({ key }) => <time>{key}</time> }}
          totals={totalsBy("day", rows)}
        />
      </div>
    </>
  );
}

export function Usage(): ReactNode {
  const { query } = useStore(route);
  const days = PERIODS.find((period) => String(period) === query.get("days")) ?? USUAL_PERIOD;
  const only = query.get("user");

  return (
    <Section
      title={only ? `Usage by ${only}` : "Usage"}
      description="A day ends at midnight UTC. Tokens are those that the provider reports."
      actions={
        <>
          {only && (
            <Link href={addressWith({ user: undefined })} className="button quiet">
              Show everyone
            </Link>
          )}
          <Segments
            label="Period"
            options={PERIODS.map((period) => [period, `${period} days`])}
            value={days}
            onChange={(period) => setQuery({ days: String(period) })}
          />
        </>
      }
    >
      <Loaded subject="The usage" resource={useUsage(days)}>
        {({ usage }) => <Report rows={usage.filter(({ user }) => !only || user === only)} />}
      </Loaded>
    </Section>
  );
}
