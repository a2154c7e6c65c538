import { useState, type ReactNode } from "react";

import { Confirm } from "../../common/Confirm";
import { Field } from "../../common/Field";
import { navigate } from "../../common/route";
import { useWorkspace } from "../../common/workspace";
import { NO_FILE } from "../../server/catalogFiles";
import { fileAddress } from "../addresses";
import { setDraft } from "./drafts";

const KINDS = [
  {
    label: "Table",
    path: "tables/new_table.yaml",
    text: "name: new_table\ndescription:\ncolumns:\n  - name: id\n",
  },
  { label: "Verified query", path: "queries/new-query.yaml", text: "question:\nsql:\n" },
  {
    label: "Joins",
    path: "relationships/new-joins.yaml",
    text: "relationships:\n  - from_table:\n    from_column:\n    to_table:\n    to_column:\n",
  },
  { label: "Notes", path: "notes.md", text: "" },
] as const;

/** Starts a draft. Nothing is written until that is saved. */
export function NewFile({ taken, onClose }: { taken: string[]; onClose: () => void }): ReactNode {
  const source = useWorkspace().source.name;
  const [kind, setKind] = useState<(typeof KINDS)[number]>(KINDS[0]);
  const [typed, setTyped] = useState<string>();
  const path = (typed ?? kind.path).trim();

  function create(): Promise<void> {
    // An address cannot carry these, so the server would never get to refuse them.
    if (path.split("/").some((part) => /^\.{0,2}$/.test(part)))
      return Promise.reject(new Error("Give a path inside the catalog, like tables/orders.yaml."));
    if (taken.includes(path))
      return Promise.reject(new Error("That file exists already. Choose another path."));
    setDraft({ source, path }, { text: kind.text, base: NO_FILE });
    navigate(fileAddress(path));
    return Promise.resolve();
  }

  return (
    <Confirm title="New file" action="Create" onConfirm={create} onClose={onClose}>
      <Field label="Kind">
        <select onChange={({ target }) => setKind(KINDS[target.selectedIndex] ?? kind)}>
          {KINDS.map(({ label }) => (
            <option key={label}>{label}</option>
          ))}
        </select>
      </Field>
      <Field label="Path">
        <input
          required
          spellCheck={false}
          value={typed ?? kind.path}
          onChange={({ target }) => setTyped(target.value)}
        />
      </Field>
    </Confirm>
  );
}
