import {
  KeyRound,
  Pencil,
  Plus,
  ScrollText,
  Trash2,
  UserCheck,
  UsersRound,
  UserX,
} from "lucide-react";
import type { ReactNode } from "react";

import { NewPassword } from "../account/NewPassword";
import { describeBudget, describeSources, ROLES } from "../account/rights";
import { ConfirmItem } from "../common/ConfirmItem";
import { type DataColumn, DataTable } from "../common/DataTable";
import { SearchBox, textIn } from "../common/Field";
import { Menu, MenuItem } from "../common/Menu";
import { navigate, route, setQuery } from "../common/route";
import { Section } from "../common/Section";
import { Empty, Loaded } from "../common/States";
import { useStore } from "../common/store";
import { toast, toastFailure } from "../common/toast";
import { changeUser, removeUser, type User, type UserChange, useUsers } from "../server/accounts";
import { withQuery } from "../server/request";
import { UserForm } from "./UserForm";

const SEARCH_FROM = 10;

function Actions({ name, disabled }: User): ReactNode {
  async function change(fields: UserChange, done: string): Promise<void> {
    await changeUser(name, fields);
    toast(`The user ${name} ${done}.`);
  }

  function setPassword(form: FormData): Promise<void> {
    return change({ password: textIn(form, "password") }, "has a new password");
  }

  return (
    <Menu label={`Actions for ${name}`}>
      <MenuItem icon={Pencil} onSelect={() => setQuery({ edit: name })}>
        Edit
      </MenuItem>
      <ConfirmItem
        icon={KeyRound}
        label="Set a password"
        title={`Set a password for ${name}`}
        action="Set password"
        onConfirm={setPassword}
      >
        <p className="muted">This ends their sessions. Their API tokens go on working.</p>
        <NewPassword label="New password" />
      </ConfirmItem>
      <MenuItem
        icon={ScrollText}
        onSelect={() => navigate(withQuery("/admin/audit", { user: name }))}
      >
        See their activity
      </MenuItem>
      {disabled ? (
        <MenuItem
          icon={UserCheck}
          onSelect={() => void change({ disabled: false }, "was enabled").catch(toastFailure)}
        >
          Enable
        </MenuItem>
      ) : (
        <ConfirmItem
          icon={UserX}
          label="Disable"
          title={`Disable ${name}?`}
          action="Disable"
          onConfirm={() => change({ disabled: true }, "was disabled")}
        >
          <p>
            They are signed out, and their tokens stop working until you enable them. Their chats
            are kept.
          </p>
        </ConfirmItem>
      )}
      <ConfirmItem
        icon={Trash2}
        label="Remove"
        title={`Remove ${name}?`}
        action="Remove"
        danger
        onConfirm={() => removeUser(name).then(() => toast(`The user ${name} was removed.`))}
      >
        <p>
          <strong>This deletes their chats</strong>, shared ones too, and their tokens. It cannot be
          undone. To keep the chats, disable the user.
        </p>
      </ConfirmItem>
    </Menu>
  );
}

function Name({ name, disabled, hasPassword }: User): ReactNode {
  return (
    <div className="toolbar">
      <strong>{name}</strong>
      {disabled && <span className="tag wary">Disabled</span>}
      {!hasPassword && <span className="tag">No password</span>}
    </div>
  );
}

const COLUMNS: DataColumn<User>[] = [
  { header: "Name", cell: (user) => <Name {...user} /> },
  { header: "Role", cell: ({ role }) => ROLES[role].label },
  { header: "Sources", cell: ({ sources }) => describeSources(sources) },
  {
    header: "Database role",
    cell: ({ databaseRole }) => databaseRole ?? <span className="muted">None</span>,
  },
  {
    header: "Daily budget",
    kind: "number",
    cell: ({ dailyTokens }) => describeBudget(dailyTokens),
  },
  { header: "Actions", kind: "actions", cell: (user) => <Actions {...user} /> },
];

function UserList({ users, search }: { users: User[]; search: string }): ReactNode {
  const found = users.filter(({ name }) => name.includes(search.trim().toLowerCase()));
  if (users.length === 0)
    return (
      <Empty
        icon={UsersRound}
        title="No users yet"
        description="Add an administrator for yourself first, then the people who will ask."
      />
    );
  if (found.length === 0) return <Empty icon={UsersRound} title="No user matches" />;
  return (
    <DataTable stacks label="Users" columns={COLUMNS} rows={found} keyOf={({ name }) => name} />
  );
}

export function Users(): ReactNode {
  const { query } = useStore(route);
  const list = useUsers();
  const users = list.data?.users ?? [];
  const search = query.get("q") ?? "";
  const edited = users.find(({ name }) => name === query.get("edit"));

  return (
    <Section
      title="Users"
      description="Who may sign in, and what they may see."
      actions={
        <>
          {(users.length >= SEARCH_FROM || search) && (
            <SearchBox label="Search users" value={search} onChange={(q) => setQuery({ q })} />
          )}
          <button
            type="button"
            className="button primary"
            onClick={() => setQuery({ add: "viewer" })}
          >
            <Plus />
            Add a user
          </button>
        </>
      }
    >
      <Loaded subject="The users" resource={list}>
        {() => <UserList users={users} search={search} />}
      </Loaded>
      {(edited || query.has("add")) && (
        <UserForm
          user={edited}
          firstRole={
            edited?.role ?? (query.get("add") === "administrator" ? "administrator" : "viewer")
          }
          onClose={() => setQuery({ add: undefined, edit: undefined })}
        />
      )}
    </Section>
  );
}
