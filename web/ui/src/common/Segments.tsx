import { useId, type ReactNode } from "react";

interface Props<Value> {
  label: string;
  /** Each value with its label. */
  options: [Value, string][];
  value: Value;
  onChange: (value: Value) => void;
}

/** One choice among a few, all in view. */
export function Segments<Value>({ label, options, value, onChange }: Props<Value>): ReactNode {
  const name = useId();
  return (
    <div className="segments" role="radiogroup" aria-label={label}>
      {options.map(([option, text]) => (
        <label key={text}>
          <input
            type="radio"
            name={name}
            checked={option === value}
            onChange={() => onChange(option)}
          />
          {text}
        </label>
      ))}
    </div>
  );
}
