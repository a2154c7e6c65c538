import "./admin.css";

import { Compass } from "lucide-react";
import type { ReactNode } from "react";

import { Page, Tabs } from "../common/Page";
import { Empty } from "../common/States";
import type { ScreenProps } from "../common/workspace";
import { AllTokens } from "./AllTokens";
import { Audit } from "./Audit";
import { Feedback } from "./Feedback";
import { Setup } from "./Setup";
import { Sources } from "./Sources";
import { Usage } from "./Usage";
import { Users } from "./Users";

const SECTIONS = [
  { name: undefined, label: "Set-up", View: Setup },
  { name: "sources", label: "Sources", View: Sources },
  { name: "users", label: "Users", View: Users },
  { name: "tokens", label: "Tokens", View: AllTokens },
  { name: "audit", label: "Audit log", View: Audit },
  { name: "usage", label: "Usage", View: Usage },
  { name: "feedback", label: "Feedback", View: Feedback },
];

export default function Administration({ params }: ScreenProps): ReactNode {
  const shown = SECTIONS.find(({ name }) => name === params.section);
  const tabs = SECTIONS.map(({ name, label }) => ({
    label,
    href: name ? `/admin/${name}` : "/admin",
    current: name === params.section,
  }));
  return (
    <Page title="Administration">
      <Tabs label="Administration" tabs={tabs} />
      {shown ? <shown.View /> : <Empty icon={Compass} title="There is no page at this address" />}
    </Page>
  );
}
