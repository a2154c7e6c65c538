import "./tokens.css";

import { KeyRound, Plus } from "lucide-react";
import { useState, type ReactNode } from "react";

import { Confirm } from "../common/Confirm";
import { type DataColumn, DataTable } from "../common/DataTable";
import { Field, textIn } from "../common/Field";
import { Section } from "../common/Section";
import { Empty, Loaded } from "../common/States";
import { toast } from "../common/toast";
import { When } from "../common/When";
import { createToken, revokeToken, type Token, useTokens } from "../server/accounts";
import { TokenSecret } from "./TokenSecret";

const LIFETIMES_DAYS = [7, 30, 90, 365];

function Revoke({ id, user, label }: Token): ReactNode {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <button type="button" className="button quiet small" onClick={() => setAsking(true)}>
        Revoke
      </button>
      {asking && (
        <Confirm
          title="Revoke this token?"
          action="Revoke"
          danger
          onConfirm={() => revokeToken(id).then(() => toast("The token was revoked."))}
          onClose={() => setAsking(false)}
        >
          <p>
            Whatever uses {label ? `“${label}”` : "it"} to act as {user} stops working at once.
          </p>
        </Confirm>
      )}
    </>
  );
}

const OWN_COLUMNS: DataColumn<Token>[] = [
  { header: "Label", cell: ({ label }) => label || <span className="muted">No label</span> },
  { header: "Created", cell: ({ createdAt }) => <When at={createdAt} /> },
  { header: "Expires", cell: ({ expiresAt }) => (expiresAt ? <When at={expiresAt} /> : "Never") },
  { header: "Actions", kind: "actions", cell: (token) => <Revoke {...token} /> },
];

const ALL_COLUMNS: DataColumn<Token>[] = [
  { header: "User", cell: ({ user }) => <strong>{user}</strong> },
  ...OWN_COLUMNS,
];

interface Props {
  /** One user's name, for their own tokens; or all who can be given one, for everyone's. */
  of: string | string[];
}

export function Tokens({ of }: Props): ReactNode {
  const list = useTokens();
  const [creating, setCreating] = useState(false);
  const [secret, setSecret] = useState<string>();
  const own = typeof of === "string";
  const tokens = list.data?.tokens.filter(({ user }) => !own || user === of) ?? [];

  async function create(form: FormData): Promise<void> {
    const user = own ? of : textIn(form, "user");
    const days = Number(textIn(form, "days")) || null;
    setSecret(await createToken(user, textIn(form, "label").trim(), days));
  }

  return (
    <Section
      title="API tokens"
      description={`A token lets a script or an MCP client act as ${own ? "you" : "its user"}, until it expires or is revoked.`}
      actions={
        <button
          type="button"
          className="button primary"
          disabled={of.length === 0}
          onClick={() => setCreating(true)}
        >
          <Plus />
          New token
        </button>
      }
    >
      <Loaded subject="The tokens" resource={list}>
        {() =>
          tokens.length > 0 ? (
            <DataTable
              stacks
              label="Tokens"
              columns={own ? OWN_COLUMNS : ALL_COLUMNS}
              rows={tokens}
              keyOf={({ id }) => id}
            />
          ) : (
            <Empty
              icon={KeyRound}
              title="No tokens yet"
              description={
                of.length === 0 ? "A token belongs to a user, so add one first." : undefined
              }
            />
          )
        }
      </Loaded>
      {creating && (
        <Confirm
          title="New token"
          action="Create token"
          onConfirm={create}
          onClose={() => setCreating(false)}
        >
          <Field label="Label" hint="What will use it.">
            <input name="label" autoComplete="off" placeholder="Weekly report" />
          </Field>
          <Field label="Expires">
            <select name="days">
              <option value="">Never</option>
              {LIFETIMES_DAYS.map((days) => (
                <option key={days} value={days}>
                  In {days} days
                </option>
              ))}
            </select>
          </Field>
          {!own && (
            <Field label="User">
              <select name="user" required defaultValue="">
                <option value="" disabled>
                  Choose one
                </option>
                {of.map((name) => (
                  <option key={name}>{name}</option>
                ))}
              </select>
            </Field>
          )}
        </Confirm>
      )}
      {secret && !creating && <TokenSecret token={secret} onClose={() => setSecret(undefined)} />}
    </Section>
  );
}
