import "./licences.css";

import type { ReactNode } from "react";

import { Disclosure } from "../common/Disclosure";
import { countOf } from "../common/format";
import { Page } from "../common/Page";
import { Section } from "../common/Section";
import { Loaded } from "../common/States";
import { useCurrentStatus } from "../common/workspace";
import { useResource } from "../server/request";
import libraries from "./libraries.json";

/** As the bundler lists them. */
interface Package {
  name: string;
  version?: string;
  identifier?: string;
  text?: string;
}

function Entry({ name, version, identifier, text }: Package): ReactNode {
  const summary = (
    <>
      <span>
        <strong>{name}</strong> {version}
      </span>
      {identifier && <span>{identifier}</span>}
    </>
  );
  return (
    <li>
      {text ? (
        <Disclosure summary={summary}>
          <pre className="code" tabIndex={0}>
            {text}
          </pre>
        </Disclosure>
      ) : (
        <div className="disclosure">{summary}</div>
      )}
    </li>
  );
}

function List({ packages }: { packages: Package[] }): ReactNode {
  return (
    <ul className="licences">
      {packages.map((entry) => (
        <Entry key={`${entry.name}@${entry.version}`} {...entry} />
      ))}
    </ul>
  );
}

export default function Licences(): ReactNode {
  const { version } = useCurrentStatus();
  const bundled = useResource<Package[]>("/licences.json", { revalidateOnFocus: false });
  return (
    <Page
      title="Open-source licences"
      description={`Assay ${version} is under the MIT licence, and is built on these.`}
    >
      <Section
        title="In the service"
        description="The C libraries that it links. Their full notices come with the system’s packages, in /usr/share/doc."
      >
        <List packages={libraries} />
      </Section>
      <Section
        title="In this page"
        description={
          bundled.data && `The ${countOf(bundled.data.length, "package")} that it bundles.`
        }
      >
        <Loaded subject="The licences" resource={bundled}>
          {(packages) => <List packages={packages} />}
        </Loaded>
      </Section>
    </Page>
  );
}
