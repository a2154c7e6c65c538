import { config } from "zod/v4/core";

// zod probes for eval as the AI SDK builds its schemas, which the content security policy reports.
config({ jitless: true });
