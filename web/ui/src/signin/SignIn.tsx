import "./signin.css";

import { useState, type ReactNode } from "react";

import { Field, textIn } from "../common/Field";
import { Logo } from "../common/Logo";
import { Notice } from "../common/Notice";
import { useAction } from "../common/useAction";
import { signIn } from "../server/status";

const METHOD_KEY = "assay-sign-in";

const STALE_LINK = {
  message:
    "That sign-in link is not valid. Use the one that the server printed when it last started.",
};

const METHODS = {
  password: {
    lead: "Use the name and password that your administrator gave you. If you started Assay yourself, open the link that it printed.",
    wrong: "That name or password is not right. Check them and try again.",
    offer: "Use a name and password",
  },
  token: {
    lead: "Open the link that the server printed as it started, or paste your access token.",
    wrong: "That token is not right. Check it and try again.",
    offer: "Use an access token",
  },
};

type Method = keyof typeof METHODS;

function Form({ method, linkFailed }: { method: Method; linkFailed: boolean }): ReactNode {
  const { run, pending, problem } = useAction((form: FormData) => {
    localStorage.setItem(METHOD_KEY, method);
    return signIn(
      method === "token"
        ? { token: textIn(form, "token").trim() }
        : { name: textIn(form, "name").trim(), password: textIn(form, "password") },
    );
  });
  const refusal = problem?.code === "unauthorized" ? { message: METHODS[method].wrong } : problem;
  const shown = refusal ?? (linkFailed && method === "token" && !pending ? STALE_LINK : undefined);

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        run(new FormData(event.currentTarget));
      }}
    >
      <p>{METHODS[method].lead}</p>
      {method === "token" ? (
        <Field label="Access token">
          <input name="token" type="password" autoComplete="off" required autoFocus />
        </Field>
      ) : (
        <>
          <Field label="Name">
            <input name="name" autoComplete="username" autoCapitalize="off" required autoFocus />
          </Field>
          <Field label="Password">
            <input name="password" type="password" autoComplete="current-password" required />
          </Field>
        </>
      )}
      {shown && <Notice tone="error" problem={shown} />}
      <button type="submit" className="button primary" disabled={pending}>
        Sign in
      </button>
    </form>
  );
}

export default function SignIn(): ReactNode {
  const linkFailed = new URLSearchParams(location.search).get("signin") === "failed";
  const [method, setMethod] = useState<Method>(
    linkFailed || localStorage.getItem(METHOD_KEY) === "token" ? "token" : "password",
  );
  const other = method === "token" ? "password" : "token";

  return (
    <main className="centered">
      <div className="signin">
        <Logo size={40} />
        <h1>Sign in to Assay</h1>
        <Form key={method} method={method} linkFailed={linkFailed} />
        <button type="button" className="button quiet" onClick={() => setMethod(other)}>
          {METHODS[other].offer}
        </button>
      </div>
    </main>
  );
}
