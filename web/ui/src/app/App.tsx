import "./app.css";

import { lazy, Suspense, type ReactNode } from "react";

import { Failed, Loading } from "../common/States";
import { StatusContext } from "../common/workspace";
import { refreshStatus, useStatus } from "../server/status";
import { Shell } from "./Shell";

const SignIn = lazy(() => import("../signin/SignIn"));

export function App(): ReactNode {
  const { data: status, error } = useStatus();

  if (status)
    return (
      <StatusContext value={status}>
        <Shell status={status} />
      </StatusContext>
    );
  if (status === null)
    return (
      <Suspense>
        <SignIn />
      </Suspense>
    );
  return (
    <main className="centered">
      {error ? (
        <Failed title="The page could not be loaded" problem={error} onRetry={refreshStatus} />
      ) : (
        <Loading />
      )}
    </main>
  );
}
