// The last half minute of reward and of loop latency.

import { $, html, svg } from "./dom.js";
import { onChange, state } from "./link.js";

const [PERIOD, SAMPLES] = [0.5, 60]; // s

class Plot {
  constructor(id, names, whenEmpty) {
    Object.assign(this, { figure: $(id), names, whenEmpty, rows: Array(SAMPLES).fill({}) });
  }

  /** `row` has a number, or null for a gap, under each name. */
  add(row) {
    this.rows = [...this.rows.slice(1), row];
    const series = (name) => this.rows.map((row) => row[name] ?? null);
    const values = this.names.flatMap(series).filter((value) => value !== null);
    const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
    const step = (value, i, all) => {
      const [x, y] = [(300 * i) / (SAMPLES - 1), 94 - (88 * (value - low)) / (high - low || 1)];
      return value === null ? "" : `${(all[i - 1] ?? null) === null ? "M" : "L"}${x} ${y}h0`;
    };
    const paths = this.names.map((name) => svg("path", { class: name, d: series(name).map(step).join("") }));
    this.figure.querySelector("svg").replaceChildren(...paths);
    const legend = this.names.map((name) =>
      html("span", { className: name, textContent: `${name} ${row[name]?.toFixed(2) ?? "–"}` }),
    );
    const caption = values.length ? [`peak ${high.toFixed(2)}`, ...legend] : [this.whenEmpty];
    this.figure.querySelector("small").replaceChildren(...caption);
  }
}

const reward = new Plot("reward", ["reward"], "none is published");
const latency = new Plot("latency", ["policy", "guard"], "the arm is at rest");
let last = null;

onChange((changes) => {
  if (!state.connected) last = null; // the next connection may be to a new node
  const { time, earned } = state;
  if (!changes.time || time - last?.time < PERIOD) return;
  const known = earned !== null && last;
  reward.add({ reward: known ? (earned - (last.earned ?? 0)) / (time - last.time) : null });
  latency.add(state.latency);
  last = { time, earned };
});
