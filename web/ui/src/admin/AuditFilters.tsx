import { X } from "lucide-react";
import type { ReactNode } from "react";

import { Field } from "../common/Field";
import { setQuery } from "../common/route";
import { useCurrentStatus } from "../common/workspace";
import { useUsers } from "../server/accounts";

const ACTIONS = {
  question: "Questions",
  answer: "Answers",
  statement: "SQL statements",
  export: "Exports",
  plan: "Query plans",
  semantic: "Searches by meaning",
  index: "Search indexes",
  approval: "Approvals",
  feedback: "Feedback",
  chat: "Chats",
  board: "Boards",
  catalog: "Catalog edits",
  signin: "Sign-ins",
  user: "Users",
  token: "Tokens",
  connection: "Sources",
  audit: "Audit exports",
};

const VERDICTS = {
  ok: "Succeeded",
  refused: "Refused",
  sql_error: "SQL error",
  timeout: "Timed out",
  too_large: "Too large",
  cancelled: "Stopped",
  model_error: "Model error",
  unavailable: "Unreachable",
  unauthorized: "Wrong credential",
  forbidden: "Not allowed",
};

interface Props {
  name: string;
  label: string;
  query: URLSearchParams;
}

function change(name: string, value: string): void {
  setQuery({ [name]: value, before: undefined });
}

function Choice({
  name,
  label,
  query,
  options,
}: Props & { options: Record<string, string> }): ReactNode {
  const value = query.get(name) ?? "";
  // An address may hold what is not on offer, such as a user who has been removed.
  const all = Object.hasOwn(options, value) || !value ? options : { ...options, [value]: value };
  return (
    <Field label={label}>
      <select value={value} onChange={({ target }) => change(name, target.value)}>
        <option value="">Any</option>
        {Object.entries(all).map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
    </Field>
  );
}

function Typed({ name, label, query, type }: Props & { type: "search" | "date" }): ReactNode {
  return (
    <Field label={label}>
      <input
        type={type}
        value={query.get(name) ?? ""}
        onChange={({ target }) => change(name, target.value)}
      />
    </Field>
  );
}

function byName(items: { name: string }[] = []): Record<string, string> {
  return Object.fromEntries(items.map(({ name }) => [name, name]));
}

export function AuditFilters({ query }: { query: URLSearchParams }): ReactNode {
  const { sources, user } = useCurrentStatus();
  const users = useUsers().data?.users ?? [];
  return (
    <search className="filters">
      <Typed name="q" label="Text" type="search" query={query} />
      <Typed name="from" label="From (UTC)" type="date" query={query} />
      <Typed name="to" label="To (UTC)" type="date" query={query} />
      <Choice name="user" label="User" options={byName([user, ...users])} query={query} />
      <Choice name="action" label="Action" options={ACTIONS} query={query} />
      <Choice name="in" label="Source" options={byName(sources)} query={query} />
      <Choice name="verdict" label="Outcome" options={VERDICTS} query={query} />
      {query.has("chat") && (
        <button
          type="button"
          className="button small"
          title="Show all chats"
          onClick={() => change("chat", "")}
        >
          In one chat
          <X />
        </button>
      )}
    </search>
  );
}
