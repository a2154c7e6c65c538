import type { ReactNode } from "react";

import { Field } from "../common/Field";

interface Props {
  label: string;
  /** What follows from leaving it empty, if that is allowed. */
  ifEmpty?: string;
}

/** A form's field called `password`. */
export function NewPassword({ label, ifEmpty = "" }: Props): ReactNode {
  return (
    <Field label={label} hint={`At least 12 characters. ${ifEmpty}`}>
      <input name="password" type="password" autoComplete="new-password" required={!ifEmpty} />
    </Field>
  );
}
