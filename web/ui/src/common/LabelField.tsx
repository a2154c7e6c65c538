import type { ReactNode } from "react";

import { Field } from "./Field";

const MAX_LENGTH = 200;

interface Props {
  label: string;
  name: string;
  value?: string;
}

/** The name of a chat, a board or a tile. */
export function LabelField({ label, name, value = "" }: Props): ReactNode {
  return (
    <Field label={label}>
      <input
        name={name}
        maxLength={MAX_LENGTH}
        defaultValue={value}
        autoComplete="off"
        required
        onFocus={({ target }) => target.select()}
      />
    </Field>
  );
}
