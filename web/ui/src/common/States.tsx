import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

import type { Resource } from "../server/request";
import type { Problem } from "../server/types";
import { Notice } from "./Notice";

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  description?: string;
  /** What to do about it. */
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, description, children }: EmptyProps): ReactNode {
  return (
    <div className="state">
      <Icon />
      <h2>{title}</h2>
      {description && <p>{description}</p>}
      {children}
    </div>
  );
}

/** Fades in late, so that a quick load shows nothing. */
export function Loading(): ReactNode {
  return (
    <div className="state loading">
      <LoaderCircle className="spin" role="img" aria-label="Loading" />
    </div>
  );
}

interface FailedProps {
  title: string;
  problem: Problem;
  onRetry: () => unknown;
}

export function Failed({ title, problem, onRetry }: FailedProps): ReactNode {
  return (
    <Notice tone="error" title={title} problem={problem}>
      <button type="button" className="button" onClick={() => void onRetry()}>
        Try again
      </button>
    </Notice>
  );
}

interface LoadedProps<T> {
  /** What is loaded, as in "The users". */
  subject: string;
  resource: Resource<T>;
  children: (data: T) => ReactNode;
}

/** Shows a resource once it has arrived, and until then that it is loading or has failed. */
export function Loaded<T>({ subject, resource, children }: LoadedProps<T>): ReactNode {
  const { data, error, mutate } = resource;
  return (
    <>
      {error && (
        <Failed title={`${subject} could not be loaded`} problem={error} onRetry={() => mutate()} />
      )}
      {data === undefined ? !error && <Loading /> : children(data)}
    </>
  );
}
