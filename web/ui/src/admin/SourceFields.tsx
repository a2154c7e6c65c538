import type { ChangeEvent, ComponentProps, ReactNode } from "react";

import { Field } from "../common/Field";
import { type Draft, isRemote, type Kind } from "./credential";

interface Props {
  kind: Kind;
  draft: Draft;
  onChange: (change: Partial<Draft>) => void;
}

export function SourceFields({ kind, draft, onChange }: Props): ReactNode {
  function bound(name: keyof Draft): {
    value: string;
    onChange: (event: ChangeEvent<{ value: string }>) => void;
  } {
    return { value: draft[name], onChange: ({ target }) => onChange({ [name]: target.value }) };
  }

  function input(
    name: keyof Draft,
    label: string,
    props: ComponentProps<"input">,
    hint?: string,
  ): ReactNode {
    return (
      <Field label={label} hint={hint}>
        <input
          autoComplete="off"
          autoCapitalize="off"
          spellCheck={false}
          {...props}
          {...bound(name)}
        />
      </Field>
    );
  }

  // Otherwise a browser fills in the password that it has for Assay.
  const secret = { type: "password", autoComplete: "new-password" };

  return (
    <>
      {(kind === "postgres" || kind === "mysql") && (
        <div className="field-pairs">
          {input("host", "Host", { required: true, placeholder: "db.example.com" })}
          {input("port", "Port", {
            type: "number",
            min: 1,
            max: 65535,
            placeholder: kind === "mysql" ? "3306" : "5432",
          })}
          {input("user", "User", { required: true })}
          {input("password", "Password", secret)}
          {input("database", "Database", { required: true })}
          <Field label="Encryption">
            <select {...bound("encryption")}>
              <option value="">If the server offers it</option>
              <option value="require">Required</option>
              <option value="verify-full">Required, with a verified certificate</option>
              <option value="disable">None</option>
            </select>
          </Field>
        </div>
      )}
      {kind === "sqlite" &&
        input(
          "path",
          "File",
          { required: true, placeholder: "/data/shop.db" },
          "On Assay’s machine, in a folder that ASSAY_ALLOWED_PATHS lists.",
        )}
      {kind === "mcp" &&
        input("endpoint", "Address", {
          required: true,
          type: "url",
          placeholder: "https://db.example.com/mcp",
        })}
      {kind === "url" &&
        input(
          "url",
          "URL",
          { required: true, placeholder: "postgres://user:password@host:5432/database" },
          "It starts with postgres://, mysql://, sqlite: or mcp+https://.",
        )}
      {isRemote(kind, draft) && (
        <div className="field-pairs">
          {input("token", "Bearer token", secret)}
          <Field label="SQL dialect">
            <select {...bound("dialect")}>
              <option value="postgres">PostgreSQL</option>
              <option value="mysql">MySQL</option>
              <option value="sqlite">SQLite</option>
            </select>
          </Field>
        </div>
      )}
    </>
  );
}
