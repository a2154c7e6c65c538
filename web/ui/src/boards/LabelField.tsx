import type { ReactNode } from "react";

import { Field } from "../common/Field";

const MAX_LENGTH = 200;

interface Props {
  label: string;
  name: string;
  value?: string;
}

/** A board's name or a tile's title. */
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
