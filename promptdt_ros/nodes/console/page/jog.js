// Jogging by buttons, keys and the target. The arm moves only while something is held.

import { $, html, write } from "./dom.js";
import { onChange, send, state } from "./link.js";
import { dropTarget, target } from "./target.js";

// For each axis of the twist: its name, then the keys for minus and plus.
const AXES = [["x", "A", "D"], ["y", "S", "W"], ["z", "Q", "E"], ["rx", "I", "K"], ["ry", "J", "L"], ["rz", "U", "O"]];
const ARROWS = { ArrowLeft: "KeyA", ArrowRight: "KeyD", ArrowDown: "KeyS", ArrowUp: "KeyW", PageDown: "KeyQ", PageUp: "KeyE" };
const RENEW_MS = 25; // at most this often, since states come in a burst after the page has stalled

const buttons = new Map(); // by the code of its key
const held = new Set();
let jogging = false, sentAt = 0;

function tell() {
  const direction = [0, 0, 0, 0, 0, 0];
  for (const [code, { button, axis, sign }] of buttons) {
    button.classList.toggle("held", held.has(code));
    direction[axis] += sign * held.has(code);
  }
  const active = Boolean(held.size || target());
  const speed = $("speed").value / 100;
  if (active || jogging) send({ do: "jog", direction, target: target(), speed, seen: state.time });
  [jogging, sentAt] = [active, performance.now()];
}

function hold(code, down) {
  if (down && !$("jog").disabled) held.add(code);
  else held.delete(code);
  tell();
}

/** After this, only a new press moves the arm. */
export function letGo() {
  held.clear();
  dropTarget();
  tell();
}

AXES.forEach(([name, ...keys], axis) =>
  keys.forEach((key, plus) => {
    const label = `${plus ? "+" : "−"}${name}`;
    const button = html("button", { textContent: label, className: name.at(-1), ariaLabel: label });
    button.append(html("kbd", { textContent: key }));
    button.onpointerdown = (event) => {
      button.setPointerCapture(event.pointerId);
      hold(`Key${key}`, event.button === 0);
    };
    button.onlostpointercapture = () => hold(`Key${key}`, false);
    button.oncontextmenu = (event) => event.preventDefault(); // a long touch opens one
    buttons.set(`Key${key}`, { button, axis, sign: plus ? 1 : -1 });
    $("pad").append(button);
  }),
);

addEventListener("keydown", (event) => {
  const code = ARROWS[event.code] ?? event.code;
  // macOS sends no key-up for a key that is released while Command is down.
  if (event.ctrlKey || event.metaKey || event.altKey) return letGo();
  const ownKey = event.target === $("name") || (event.target.type === "range" && event.code in ARROWS);
  if (ownKey || !buttons.has(code)) return;
  event.preventDefault();
  if (!event.repeat) hold(code, true);
});
addEventListener("keyup", (event) => hold(ARROWS[event.code] ?? event.code, false));
for (const name of ["blur", "contextmenu", "visibilitychange"]) {
  addEventListener(name, (event) => event.defaultPrevented || letGo());
}
$("target").addEventListener("lostpointercapture", tell);

$("speed").oninput = () => write("pace", `${$("speed").value} cm/s`);
$("speed").oninput();
$("grip").oninput = () => write("gripping", { 0: "open", 1: "closed" }[$("grip").value] ?? `${Math.round(100 * $("grip").value)}%`);
$("grip").onchange = () => send({ do: "grip", closed: Number($("grip").value) });

// A jog is renewed in answer to states, so a page that sees nothing moves nothing.
onChange(() => {
  const free = state.guard && !["stopped", "disarmed"].includes(state.guard.state);
  const allowed = Boolean(state.connected && !state.watching && free && state.tool);
  $("jog").disabled = !allowed;
  $("target").setAttribute("visibility", allowed && state.moving === "" ? "visible" : "hidden");
  if (!allowed && (jogging || target())) letGo();
  else if (performance.now() - sentAt > RENEW_MS) tell();
});
