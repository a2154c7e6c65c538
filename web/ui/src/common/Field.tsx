import { Search } from "lucide-react";
import { cloneElement, useId, type ComponentProps, type ReactElement, type ReactNode } from "react";

interface Props {
  label: string;
  hint?: string;
  /** One input, select or textarea. */
  children: ReactElement<{ id?: string; "aria-describedby"?: string }>;
}

export function Field({ label, hint, children }: Props): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {cloneElement(children, { id, "aria-describedby": hint && `${id}-hint` })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function Checkbox({
  label,
  ...input
}: ComponentProps<"input"> & { label: string }): ReactNode {
  return (
    <label className="choice">
      <input type="checkbox" {...input} />
      {label}
    </label>
  );
}

interface SearchProps extends Omit<ComponentProps<"input">, "onChange"> {
  label: string;
  value: string;
  onChange: (value: string) => void;
}

export function SearchBox({ label, onChange, ...input }: SearchProps): ReactNode {
  return (
    <label className="search-box">
      <Search />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        {...input}
        onChange={({ target }) => onChange(target.value)}
      />
    </label>
  );
}

/** The text of a form's named field. */
export function textIn(form: FormData, name: string): string {
  const value = form.get(name);
  return typeof value === "string" ? value : "";
}
