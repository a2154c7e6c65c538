import "./controls.css";

import {
  ChartArea,
  ChartColumn,
  ChartLine,
  ChartPie,
  ChartScatter,
  Hash,
  type LucideIcon,
  Table,
} from "lucide-react";
import type { ReactNode } from "react";

import { Checkbox } from "../common/Field";
import type { ChartSpec, Result } from "../server/types";
import { chartFor, type ChartType, measuresOf, namedColumns } from "./choices";

const TYPES: { type?: ChartType; label: string; icon: LucideIcon }[] = [
  { label: "Table", icon: Table },
  { type: "bar", label: "Bar", icon: ChartColumn },
  { type: "line", label: "Line", icon: ChartLine },
  { type: "area", label: "Area", icon: ChartArea },
  { type: "pie", label: "Pie", icon: ChartPie },
  { type: "scatter", label: "Scatter", icon: ChartScatter },
  { type: "metric", label: "Metric", icon: Hash },
];

interface PickerProps {
  label: string;
  names: string[];
  value?: string;
  optional?: boolean;
  onChange: (name: string | undefined) => void;
}

function ColumnPicker({ label, names, value, optional, onChange }: PickerProps): ReactNode {
  return (
    <label>
      <span className="muted">{label}</span>
      <select
        aria-label={label}
        value={names.findIndex((name) => name === value)}
        onChange={({ target }) => onChange(names[Number(target.value)])}
      >
        {optional && <option value={-1}>Nothing</option>}
        {names.map((name, index) => (
          <option key={name} value={index}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}

interface Props {
  title: string;
  result: Result;
  chart?: ChartSpec;
  onChange: (chart: ChartSpec | undefined) => void;
}

function Columns({ result, chart, onChange }: Props & { chart: ChartSpec }): ReactNode {
  const { chartType, x, y, series, stacked = false } = chart;
  const names = namedColumns(result).map(({ name }) => name);
  const measures = [...new Set([...measuresOf(result), ...y])];
  const change = (changes: Partial<ChartSpec>): void => onChange({ ...chart, ...changes });
  const toggle = (name: string): void =>
    change({ y: y.includes(name) ? y.filter((other) => other !== name) : [...y, name] });

  return (
    <div className="chart-columns">
      {chartType !== "metric" && (
        <ColumnPicker
          label={chartType === "pie" ? "Slices" : "X axis"}
          names={names}
          value={x}
          onChange={(name) => change({ x: name, series: series === name ? undefined : series })}
        />
      )}
      {chartType === "pie" ? (
        <ColumnPicker
          label="Values"
          names={measures}
          value={y[0]}
          onChange={(name = "") => change({ y: [name] })}
        />
      ) : (
        <div role="group" aria-label="Values">
          <span className="muted">Values</span>
          {measures.map((name) => (
            <Checkbox
              key={name}
              label={name}
              checked={y.includes(name)}
              disabled={y.length === 1 && y[0] === name}
              onChange={() => toggle(name)}
            />
          ))}
        </div>
      )}
      {chartType !== "pie" && chartType !== "metric" && (
        <ColumnPicker
          label="Split by"
          names={names.filter((name) => name !== x)}
          value={series}
          optional
          onChange={(name) => change({ series: name })}
        />
      )}
      {(chartType === "bar" || chartType === "area") && (series !== undefined || y.length > 1) && (
        <Checkbox
          label="Stacked"
          checked={stacked}
          onChange={() => change({ stacked: !stacked })}
        />
      )}
    </div>
  );
}

/** Lets the user switch a result's chart type and columns. */
export default function ChartControls(props: Props): ReactNode {
  const { title, result, chart, onChange } = props;
  return (
    <div className="chart-controls">
      <div className="chart-types" role="group" aria-label="Chart type">
        {TYPES.map(({ type, label, icon: Icon }) => {
          const next = type && chartFor(result, type, title, chart);
          const unfit = type !== undefined && !next;
          return (
            <button
              key={label}
              type="button"
              className="button quiet small"
              aria-pressed={type === chart?.chartType}
              disabled={unfit}
              title={unfit ? "This result's rows and columns do not fit it" : undefined}
              onClick={() => onChange(next)}
            >
              <Icon />
              {label}
            </button>
          );
        })}
      </div>
      {chart && <Columns {...props} chart={chart} />}
    </div>
  );
}
