import { LoaderCircle } from "lucide-react";
import { useState, type ReactNode } from "react";

import { Confirm } from "../common/Confirm";
import { Field, textIn } from "../common/Field";
import { Notice } from "../common/Notice";
import { Segments } from "../common/Segments";
import { toast } from "../common/toast";
import { useAction } from "../common/useAction";
import {
  addConnection,
  type Connection,
  type ConnectionTest,
  replaceConnection,
  testConnection,
} from "../server/connections";
import { BLANK, credentialOf, type Draft, type Kind, KINDS } from "./credential";
import { Mark } from "./Finding";
import { SourceFields } from "./SourceFields";

interface OutcomeProps {
  test: ConnectionTest;
  /** Absent where the database is part of a pasted URL. */
  onPick?: (database: string) => void;
}

function Outcome({ test, onPick }: OutcomeProps): ReactNode {
  const { database, version, excessRights, databases, truncated } = test;
  const others = databases.filter((name) => name !== database);
  return (
    <div className="test-outcome" role="status">
      <p className="toolbar">
        <Mark status="ok" />
        <span>
          Connected to <strong>{database}</strong> on {version}
        </span>
      </p>
      {excessRights && (
        <Notice
          tone="warning"
          problem={{
            message: `This account ${excessRights}. Assay only reads, but one that can do no more is safer.`,
          }}
        />
      )}
      {others.length > 0 && (
        <>
          <p className="muted">
            It can also see these{truncated && ", and more"}. To use one,{" "}
            {onPick ? "choose it" : "name it in the URL"}.
          </p>
          <ul className="toolbar" aria-label="Other databases" tabIndex={0}>
            {others.map((name) => (
              <li key={name}>
                {onPick ? (
                  <button type="button" className="button small" onClick={() => onPick(name)}>
                    {name}
                  </button>
                ) : (
                  <span className="tag">{name}</span>
                )}
              </li>
            ))}
          </ul>
        </>
      )}
    </div>
  );
}

interface Props {
  /** The source whose credential is replaced. Without one, a source is added. */
  existing?: Connection;
  onClose: () => void;
}

export function SourceForm({ existing, onClose }: Props): ReactNode {
  const [kind, setKind] = useState<Kind>(existing ? "url" : "postgres");
  const [draft, setDraft] = useState<Draft>({ ...BLANK, database: existing?.database ?? "" });
  const [tested, setTested] = useState<{ of: string; test?: ConnectionTest }>();
  const { run, pending, problem } = useAction(async (fields: Draft) => {
    const credential = credentialOf(kind, fields);
    const of = JSON.stringify(credential);
    setTested({ of });
    setTested({ of, test: await testConnection(credential) });
  });
  // A test says nothing of fields that have changed since.
  const current = tested?.of === JSON.stringify(credentialOf(kind, draft));

  function pick(database: string): void {
    setDraft({ ...draft, database });
    run({ ...draft, database });
  }

  async function save(form: FormData): Promise<void> {
    const name = existing?.name ?? textIn(form, "name").trim();
    setTested(undefined);
    await (existing ? replaceConnection : addConnection)(name, credentialOf(kind, draft));
    toast(existing ? `The credential of ${name} was replaced.` : `The source ${name} was added.`);
  }

  const testButton = (
    <button type="button" className="button" aria-busy={pending} onClick={() => run(draft)}>
      {pending && <LoaderCircle className="spin" />}
      Test
    </button>
  );

  return (
    <Confirm
      title={existing ? `Replace the credential of ${existing.name}` : "Add a source"}
      action={existing ? "Replace" : "Add source"}
      wide
      aside={testButton}
      onConfirm={save}
      onClose={onClose}
    >
      <p className="muted">
        {existing && "Enter all of it again. "}
        Assay connects before it saves anything. The credential is stored encrypted, and never shown
        again.
      </p>
      {!existing && (
        <Field label="Name" hint="Letters, digits, - and _. It cannot be changed.">
          <input name="name" required autoComplete="off" autoCapitalize="off" placeholder="sales" />
        </Field>
      )}
      <Segments
        label="Kind"
        options={Object.entries(KINDS) as [Kind, string][]}
        value={kind}
        onChange={setKind}
      />
      <SourceFields
        kind={kind}
        draft={draft}
        onChange={(change) => setDraft({ ...draft, ...change })}
      />
      {current && tested.test && (
        <Outcome test={tested.test} onPick={kind === "url" ? undefined : pick} />
      )}
      {current && problem && <Notice tone="error" problem={problem} />}
    </Confirm>
  );
}
