import { useState, type ReactNode } from "react";

import { NewPassword } from "../account/NewPassword";
import { ROLES } from "../account/rights";
import { Confirm } from "../common/Confirm";
import { Checkbox, Field, textIn } from "../common/Field";
import { Loaded } from "../common/States";
import { toast } from "../common/toast";
import { addUser, changeUser, type User, type UserChange } from "../server/accounts";
import { useConnections } from "../server/connections";
import type { Role } from "../server/types";

interface ChoiceProps {
  /** Null for all. */
  chosen: string[] | null;
  onChange: (chosen: string[] | null) => void;
}

function SourceList({ chosen, onChange }: ChoiceProps & { chosen: string[] }): ReactNode {
  // A user may have been given a source that is gone, or is yet to come.
  const [given] = useState(chosen);
  return (
    <Loaded subject="The sources" resource={useConnections()}>
      {({ connections }) =>
        [...new Set([...connections.map(({ name }) => name), ...given])].map((name) => (
          <Checkbox
            key={name}
            label={name}
            checked={chosen.includes(name)}
            onChange={({ target }) =>
              onChange(
                target.checked ? [...chosen, name] : chosen.filter((other) => other !== name),
              )
            }
          />
        ))
      }
    </Loaded>
  );
}

function SourceChoice({ chosen, onChange }: ChoiceProps): ReactNode {
  return (
    <fieldset className="choices">
      <legend>Sources</legend>
      <Checkbox
        label="All, including those added later"
        checked={!chosen}
        onChange={({ target }) => onChange(target.checked ? null : [])}
      />
      {chosen && <SourceList chosen={chosen} onChange={onChange} />}
    </fieldset>
  );
}

interface Props {
  /** Without one, a user is added. */
  user?: User;
  firstRole: Role;
  onClose: () => void;
}

export function UserForm({ user, firstRole, onClose }: Props): ReactNode {
  const [role, setRole] = useState(firstRole);
  const [sources, setSources] = useState(user?.sources ?? null);

  async function save(form: FormData): Promise<void> {
    const budget = textIn(form, "budget");
    const fields: UserChange = {
      role,
      sources,
      databaseRole: textIn(form, "databaseRole").trim() || null,
      dailyTokens: budget ? Number(budget) : null,
    };
    const name = user?.name ?? textIn(form, "name").trim();
    if (user) await changeUser(name, fields);
    else await addUser(name, { ...fields, password: textIn(form, "password") || null });
    toast(`The user ${name} was ${user ? "changed" : "added"}.`);
  }

  return (
    <Confirm
      title={user ? `Edit ${user.name}` : "Add a user"}
      action={user ? "Save" : "Add user"}
      wide
      onConfirm={save}
      onClose={onClose}
    >
      {!user && (
        <div className="field-pairs">
          <Field label="Name" hint="A name or an email address. It cannot be changed.">
            <input name="name" required autoComplete="off" autoCapitalize="off" />
          </Field>
          <NewPassword
            label="Password"
            ifEmpty="Leave it empty for single sign-on or tokens alone."
          />
        </div>
      )}
      <Field label="Role" hint={`${ROLES[role].may}.`}>
        <select value={role} onChange={({ target }) => setRole(target.value as Role)}>
          {Object.entries(ROLES).map(([name, { label }]) => (
            <option key={name} value={name}>
              {label}
            </option>
          ))}
        </select>
      </Field>
      <SourceChoice chosen={sources} onChange={setSources} />
      <div className="field-pairs">
        <Field
          label="Database role"
          hint="The PostgreSQL role that their queries run as. With one, they can use PostgreSQL sources only."
        >
          <input
            name="databaseRole"
            defaultValue={user?.databaseRole ?? ""}
            placeholder="None"
            autoComplete="off"
            autoCapitalize="off"
          />
        </Field>
        <Field label="Daily budget" hint="Model tokens a day, or 0 for no limit.">
          <input
            name="budget"
            type="number"
            min={0}
            defaultValue={user?.dailyTokens ?? ""}
            placeholder="The service’s default"
          />
        </Field>
      </div>
    </Confirm>
  );
}
