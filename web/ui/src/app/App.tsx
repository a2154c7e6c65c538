import "./app.css";

import type { ReactNode } from "react";

import { Notice } from "../common/Notice";
import { refreshStatus, useStatus } from "../server/api";
import { SignIn } from "../signin/SignIn";
import { Shell } from "./Shell";

export function App(): ReactNode {
  const { data: status, error } = useStatus();

  if (status) return <Shell status={status} />;
  if (status === null) return <SignIn />;
  if (!error) return null;
  return (
    <main className="centered">
      <Notice tone="error" problem={error}>
        <button type="button" className="button" onClick={() => void refreshStatus()}>
          Try again
        </button>
      </Notice>
    </main>
  );
}
