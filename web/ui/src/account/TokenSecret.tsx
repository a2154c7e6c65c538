import { useState, type ReactNode } from "react";

import { CopyButton } from "../common/CopyButton";
import { Dialog } from "../common/Dialog";
import { Notice } from "../common/Notice";
import { Segments } from "../common/Segments";
import { clientsFor } from "./clients";

function Copyable({ label, text }: { label: string; text: string }): ReactNode {
  return (
    <div className="copyable">
      <pre className="code" tabIndex={0} role="group" aria-label={label}>
        {text}
      </pre>
      <CopyButton text={text} label={`Copy the ${label.toLowerCase()}`} />
    </div>
  );
}

export function TokenSecret({ token, onClose }: { token: string; onClose: () => void }): ReactNode {
  const clients = clientsFor(location.origin, token);
  const [chosen, setChosen] = useState(clients[0].name);
  const { place, lines } = clients.find(({ name }) => name === chosen) ?? clients[0];

  return (
    <Dialog label="Your new token" className="sheet wide" keptOpen onClose={onClose}>
      <h2>Your new token</h2>
      <Notice
        tone="warning"
        problem={{
          message:
            "Copy it now: it is not shown again. Keep it out of shared files, like a password.",
        }}
      />
      <Copyable label="Token" text={token} />
      <strong>Connect an MCP client or a script</strong>
      <Segments
        label="Client"
        options={clients.map(({ name }) => [name, name])}
        value={chosen}
        onChange={setChosen}
      />
      <p className="muted">{place}</p>
      <Copyable label="Lines" text={lines} />
      <footer>
        <button type="button" className="button primary" onClick={onClose}>
          Done
        </button>
      </footer>
    </Dialog>
  );
}
