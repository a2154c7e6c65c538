import { useState, type ReactNode } from "react";

import { Confirm } from "../common/Confirm";
import { Field, textIn } from "../common/Field";
import { countOf } from "../common/format";
import { Link } from "../common/Link";
import { Notice } from "../common/Notice";
import { Page } from "../common/Page";
import { Section } from "../common/Section";
import { Loaded } from "../common/States";
import { toast } from "../common/toast";
import { changePassword, type Usage, useUsage } from "../server/accounts";
import { useMe } from "../server/status";
import type { Me } from "../server/types";
import { NewPassword } from "./NewPassword";
import { describeBudget, describeSources, ROLES } from "./rights";
import { Tokens } from "./Tokens";

/** Whoever holds the server's own token. No user may have this name. */
const OPERATOR = "admin";

function Spending({ name, usage, dailyTokens }: Usage & { name: string }): ReactNode {
  const { turns = 0, tokens = 0 } = usage.find(({ user }) => user === name) ?? {};
  return (
    <>
      <dt>Used today</dt>
      <dd>
        {countOf(turns, "question")}, {countOf(tokens, "model token")}
      </dd>
      <dt>Daily budget</dt>
      <dd>
        {describeBudget(dailyTokens)}
        {dailyTokens > 0 && ", renewed at midnight UTC"}
      </dd>
    </>
  );
}

function Rights({ name, role, sources, databaseRole }: Me): ReactNode {
  const { data: usage } = useUsage(1);
  return (
    <dl className="card facts-list">
      <dt>Name</dt>
      <dd>{name}</dd>
      <dt>Role</dt>
      <dd>
        {ROLES[role].label} <span className="muted">· {ROLES[role].may}</span>
      </dd>
      <dt>Sources</dt>
      <dd>{describeSources(sources)}</dd>
      {databaseRole && (
        <>
          <dt>Database role</dt>
          <dd>{databaseRole}</dd>
        </>
      )}
      {usage && <Spending name={name} {...usage} />}
    </dl>
  );
}

async function savePassword(form: FormData): Promise<void> {
  const password = textIn(form, "password");
  if (password !== textIn(form, "again"))
    throw new Error("The two new passwords differ. Type them again.");
  await changePassword(textIn(form, "current"), password);
  toast("Your password was changed.");
}

function Password({ hasPassword, signedInBy }: Me): ReactNode {
  const [changing, setChanging] = useState(false);
  if (!hasPassword) {
    const why =
      signedInBy === "proxy"
        ? "You sign in through your organisation."
        : "An administrator can set one.";
    return <Section title="Password" description={`You have none. ${why}`} />;
  }
  return (
    <Section
      title="Password"
      description="Changing it signs you out everywhere else. Your tokens go on working."
      actions={
        <button type="button" className="button" onClick={() => setChanging(true)}>
          Change password
        </button>
      }
    >
      {changing && (
        <Confirm
          title="Change your password"
          action="Change password"
          onConfirm={savePassword}
          onClose={() => setChanging(false)}
        >
          <Field label="Current password">
            <input name="current" type="password" autoComplete="current-password" required />
          </Field>
          <NewPassword label="New password" />
          <Field label="New password again">
            <input name="again" type="password" autoComplete="new-password" required />
          </Field>
        </Confirm>
      )}
    </Section>
  );
}

function Details({ me }: { me: Me }): ReactNode {
  return (
    <>
      <Rights {...me} />
      {me.name === OPERATOR ? (
        <Notice
          tone="info"
          problem={{
            message:
              "You signed in with the server’s own token. Passwords and API tokens belong to users, so add one for yourself.",
          }}
        >
          <Link href="/admin/users?add=administrator" className="button">
            Add an administrator
          </Link>
        </Notice>
      ) : (
        <>
          <Password {...me} />
          <Tokens of={me.name} />
        </>
      )}
    </>
  );
}

export default function Account(): ReactNode {
  return (
    <Page title="Your account">
      <Loaded subject="Your account" resource={useMe()}>
        {(me) => <Details me={me} />}
      </Loaded>
    </Page>
  );
}
