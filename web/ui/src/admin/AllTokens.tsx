import type { ReactNode } from "react";

import { Tokens } from "../account/Tokens";
import { Loaded } from "../common/States";
import { useUsers } from "../server/accounts";

export function AllTokens(): ReactNode {
  return (
    <Loaded subject="The tokens" resource={useUsers()}>
      {({ users }) => <Tokens of={users.map(({ name }) => name)} />}
    </Loaded>
  );
}
