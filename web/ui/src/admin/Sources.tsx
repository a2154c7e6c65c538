import { KeyRound, Plus, Trash2 } from "lucide-react";
import type { ReactNode } from "react";

import { ConfirmItem } from "../common/ConfirmItem";
import { engineName } from "../common/format";
import { Menu, MenuItem } from "../common/Menu";
import { route, setQuery } from "../common/route";
import { Section } from "../common/Section";
import { Loaded } from "../common/States";
import { useStore } from "../common/store";
import { toast } from "../common/toast";
import { When } from "../common/When";
import { type Connection, removeConnection, useConnections } from "../server/connections";
import { type Check, useChecks } from "../server/setup";
import { Finding, Mark } from "./Finding";
import { SourceForm } from "./SourceForm";
import { TestSources } from "./TestSources";

const SUBJECTS: Partial<Record<Check["name"], string>> = {
  role: "Its role",
  remote: "Remote server",
  catalog: "Catalog",
};

function Origin({ demo, origin, updatedBy, updatedAt }: Connection): ReactNode {
  if (demo) return "Built in, with made-up data";
  if (origin === "settings" || !updatedAt) return "From the server’s settings, and changed there";
  return (
    <>
      Entered by {updatedBy} on <When at={updatedAt} />
    </>
  );
}

function Actions({ name }: Connection): ReactNode {
  return (
    <Menu label={`Actions for ${name}`}>
      <MenuItem icon={KeyRound} onSelect={() => setQuery({ edit: name })}>
        Replace the credential
      </MenuItem>
      <ConfirmItem
        icon={Trash2}
        label="Remove"
        title={`Remove ${name}?`}
        action="Remove"
        danger
        onConfirm={() =>
          removeConnection(name).then(() => toast(`The source ${name} was removed.`))
        }
      >
        <p>
          Assay forgets its credential, and questions that are running on it fail. Its chats and
          catalog edits are kept.
        </p>
      </ConfirmItem>
    </Menu>
  );
}

function Row({ connection, checks }: { connection: Connection; checks: Check[] }): ReactNode {
  const { name, engine, database, ok, origin, error } = connection;
  const warnings = checks.filter(({ source, status }) => source === name && status !== "ok");
  return (
    <li aria-label={name}>
      <Mark status={!ok ? "failed" : warnings.length > 0 ? "warning" : "ok"} />
      <div>
        <div className="toolbar">
          <h3>{name}</h3>
          <span className={ok ? "tag good" : "tag bad"}>{ok ? "Connected" : "Not connected"}</span>
        </div>
        <p className="muted">
          {[engineName(engine), database].filter(Boolean).map((fact) => `${fact} · `)}
          <Origin {...connection} />
        </p>
        {error ? (
          <Finding check={error} />
        ) : (
          warnings.map((check) => (
            <Finding key={check.name} subject={SUBJECTS[check.name]} check={check} />
          ))
        )}
      </div>
      {origin === "store" && <Actions {...connection} />}
    </li>
  );
}

export function Sources(): ReactNode {
  const { query } = useStore(route);
  const list = useConnections();
  const checks = useChecks().data?.checks ?? [];
  const edited = list.data?.connections.find(
    ({ name, origin }) => name === query.get("edit") && origin === "store",
  );

  return (
    <Section
      title="Sources"
      description="The databases that people can ask."
      actions={
        <>
          <TestSources />
          <button type="button" className="button primary" onClick={() => setQuery({ add: "1" })}>
            <Plus />
            Add a source
          </button>
        </>
      }
    >
      <Loaded subject="The sources" resource={list}>
        {({ connections }) => (
          <ul className="rows">
            {connections.map((connection) => (
              <Row key={connection.name} connection={connection} checks={checks} />
            ))}
          </ul>
        )}
      </Loaded>
      {(edited || query.has("add")) && (
        <SourceForm
          existing={edited}
          onClose={() => setQuery({ add: undefined, edit: undefined })}
        />
      )}
    </Section>
  );
}
