import { CircleDashed, LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";

import { Link } from "../common/Link";
import { Notice } from "../common/Notice";
import { Section } from "../common/Section";
import { Loaded } from "../common/States";
import { toast } from "../common/toast";
import { useAction } from "../common/useAction";
import { useCurrentStatus } from "../common/workspace";
import { type Check, testModel, useChecks } from "../server/setup";
import { Finding, Mark } from "./Finding";
import { TestSources } from "./TestSources";

const WORST_FIRST = ["failed", "warning", "ok"] as const;

interface StepProps {
  title: string;
  checks: Check[];
  /** Shown while the step has no check, because it waits for a database. */
  waiting?: string;
  action?: ReactNode;
  children?: ReactNode;
}

function Step({ title, checks, waiting, action, children }: StepProps): ReactNode {
  const worst = WORST_FIRST.find((status) => checks.some((check) => check.status === status));
  return (
    <li aria-label={title}>
      {worst ? (
        <Mark status={worst} />
      ) : (
        <CircleDashed className="muted" role="img" aria-label="Not yet" />
      )}
      <div>
        <h3>{title}</h3>
        {checks.map((check, index) => (
          <Finding key={index} subject={check.source} check={check} />
        ))}
        {!worst && <p className="muted">{waiting}</p>}
        {children}
      </div>
      {action}
    </li>
  );
}

function ModelStep({ checks }: { checks: Check[] }): ReactNode {
  const { model } = useCurrentStatus();
  const { run, pending, problem } = useAction(async () => {
    toast(`The model ${(await testModel()).name} replied.`);
  });
  const test = (
    <button type="button" className="button" aria-busy={pending} onClick={() => run()}>
      {pending && <LoaderCircle className="spin" />}
      Test the model
    </button>
  );
  const shown = checks.map((check): Check => (problem ? { ...check, status: "failed" } : check));
  return (
    <Step title="A model" checks={shown} action={model.mode === "model" && test}>
      {model.mode !== "model" && (
        <p className="muted">
          Then restart Assay. The key is read from its settings, and is never entered here.
        </p>
      )}
      {problem && <Notice tone="error" title="The model did not reply" problem={problem} />}
    </Step>
  );
}

function Steps({ checks }: { checks: Check[] }): ReactNode {
  const { sources } = useCurrentStatus();
  const named = (...names: Check["name"][]): Check[] =>
    checks.filter(({ name }) => names.includes(name));
  const connected = named("database").some(({ source }) => source);
  const catalog = named("catalog").find(({ source }) =>
    sources.some(({ name }) => name === source),
  );

  return (
    <ol className="rows steps-to-take">
      <Step
        title="Your own database"
        checks={named("database")}
        action={
          connected ? (
            <Link href="/admin/sources" className="button">
              Manage sources
            </Link>
          ) : (
            <Link href="/admin/sources?add=1" className="button primary">
              Add a source
            </Link>
          )
        }
      />
      <ModelStep checks={named("model")} />
      <Step
        title="An administrator’s account"
        checks={named("administrator")}
        action={
          named("administrator").some(({ status }) => status !== "ok") && (
            <Link href="/admin/users?add=administrator" className="button">
              Add an administrator
            </Link>
          )
        }
      />
      <Step
        title="A catalog"
        checks={named("catalog")}
        waiting="It tells the model what your tables mean. Assay generates one when a database is connected."
        action={
          catalog && (
            <Link href={`/catalog?source=${catalog.source}`} className="button">
              Open the catalog
            </Link>
          )
        }
      />
      <Step
        title="A database role that can only read"
        checks={named("role", "remote")}
        waiting="Assay checks its rights when a database is connected."
      />
      <Step title="The jail for the model’s commands" checks={named("jail")} />
    </ol>
  );
}

export function Setup(): ReactNode {
  const { sources } = useCurrentStatus();
  const demo = sources.length === 1 && sources[0]?.demo;
  return (
    <Section
      title="Set up Assay"
      description={
        demo
          ? "None of this is needed to try the demo shop."
          : "What is in place, and how to mend what is not."
      }
      actions={
        <>
          {demo && (
            <Link href="/" className="button">
              Try the demo
            </Link>
          )}
          <TestSources />
        </>
      }
    >
      <Loaded subject="The checks" resource={useChecks()}>
        {({ checks }) => <Steps checks={checks} />}
      </Loaded>
    </Section>
  );
}
