/** Faults that users of similar products report. These share one Assay on each engine. */
import "./statements.rows.ts";
import "./catalog.rows.ts";
import "./turns.rows.ts";
import "./setup.rows.ts";
