import "./signin.css";

import { useActionState, type ReactNode } from "react";

import { Logo } from "../common/Logo";
import { Notice } from "../common/Notice";
import { hasCode, problemOf, signIn } from "../server/api";
import type { Problem } from "../server/types";

const WRONG_TOKEN: Problem = {
  code: "unauthorized",
  message: "That token is not right. Check it and try again.",
};

const STALE_LINK: Problem = {
  code: "unauthorized",
  message:
    "That sign-in link is not valid. Use the one that the server printed when it last started.",
};

async function submit(_previous: Problem | null, form: FormData): Promise<Problem | null> {
  try {
    await signIn((form.get("token") as string).trim());
    history.replaceState(null, "", location.pathname);
    return null;
  } catch (error) {
    return hasCode(error, "unauthorized") ? WRONG_TOKEN : problemOf(error);
  }
}

export function SignIn(): ReactNode {
  const linkFailed = new URLSearchParams(location.search).get("signin") === "failed";
  const [problem, action, pending] = useActionState(submit, linkFailed ? STALE_LINK : null);

  return (
    <main className="centered">
      <form className="signin" action={action}>
        <Logo size={40} />
        <h1>Sign in to Assay</h1>
        <p>Open the link that the server printed as it started, or paste your access token.</p>
        <label htmlFor="token">Access token</label>
        <input id="token" name="token" type="password" autoComplete="off" required autoFocus />
        {problem && <Notice tone="error" problem={problem} />}
        <button type="submit" className="button primary" disabled={pending}>
          Sign in
        </button>
      </form>
    </main>
  );
}
