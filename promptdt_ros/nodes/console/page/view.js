// The 3D view: the arm, its surroundings and the chosen demo. It is drawn only when it changes.

import { camera, lens, project, steer } from "./camera.js";
import { $, set, svg, write } from "./dom.js";
import { onChange, state } from "./link.js";
import { Renderer } from "./renderer.js";
import { drawTarget } from "./target.js";

const [GRID, WORKSPACE, PLUMB, PRESSED] = [[0.8, 0.83, 0.87], [0.9, 0.8, 0.66], [0.96, 0.55, 0], [0.05, 0.7, 0.15]];
const FLASH_MS = 1000;
const [QUICK_MS, REST] = [20, 3]; // a frame that takes longer is followed by a rest, three times the excess

const gl = $("canvas").getContext("webgl2");
const renderer = gl && new Renderer(gl);
let parts = [], plumb, flashing, flashTimer, presses, aimed, outdated, drawing;

const bytes = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer;
const lines = (points, colour) => ({ shape: renderer.shape(new Float32Array(points.flat())), colour });

function build({ parts: meshes, robot }) {
  parts = meshes.map(({ vertices, faces, ...part }) => ({
    ...part,
    shape: renderer.shape(new Float32Array(bytes(vertices)), new Uint32Array(bytes(faces))),
  }));
  const marks = Array.from({ length: 21 }, (_, i) => i / 10 - 1);
  const z = -0.001;
  parts.push(lines(marks.flatMap((at) => [[at, -1, z], [at, 1, z], [-1, at, z], [1, at, z]]), GRID));
  const box = robot.limits.workspace;
  if (box) {
    const corner = (n) => [0, 1, 2].map((axis) => ((n >> axis) & 1 ? box.max : box.min)[axis]);
    const edges = [0, 3, 5, 6].flatMap((n) => [1, 2, 4].flatMap((bit) => [corner(n), corner(n ^ bit)]));
    parts.push(lines(edges, WORKSPACE));
  }
  plumb = lines([[0, 0, 0], [0, 0, 1]], PLUMB);
}

/** Looks between the base and the tool, from far enough to see the whole arm. */
function aim([x, y]) {
  const height = Math.max(...state.frames.map((frame) => frame[11])) + 0.1;
  camera.centre = [0.66 * x, 0.66 * y, 0.4 * height];
  camera.distance = 2.25 * Math.max(height, Math.hypot(x, y));
  camera.yaw = Math.atan2(y, x) - 1.15;
  aimed = true;
}

function draw() {
  if (!state.tool) return;
  if (!aimed) aim(state.tool);
  const [seen, [x, y, z]] = [lens(), state.tool];
  const placed = parts.map((part) => ({
    shape: part.shape,
    frame: state.frames[part.body],
    colour: flashing && part.name === flashing ? PRESSED : part.colour,
  }));
  placed.push({ ...plumb, frame: [1, 0, 0, x, 0, 1, 0, y, 0, 0, z, 0] });
  renderer?.draw(placed, seen, state.tool);
  drawDemo((name) => (state.demo?.[name] ?? []).map((point) => project(point, seen)));
  drawTarget();
  drawCompass(seen);
}

function drawCompass({ right, up }) {
  [...$("compass").children].forEach(({ children: [line, label] }, axis) => {
    set(line, { x2: 26 * right[axis], y2: -26 * up[axis] });
    set(label, { x: 36 * right[axis], y: -36 * up[axis] });
  });
}

function drawDemo(pixels) {
  const dots = (name, r) => pixels(name).map(([cx, cy]) => svg("circle", { class: name, cx, cy, r }));
  const path = svg("polyline", { class: "path", points: pixels("path").join(" ") });
  $("drawing").replaceChildren(path, ...dots("keyframes", 4), ...dots("presses", 6));
}

/** With no graphics card a frame is slow. Resting after it leaves time for jogs, and for the robot. */
async function redraw() {
  outdated = true;
  if (drawing) return;
  for (drawing = true; outdated; ) {
    const began = await new Promise(requestAnimationFrame);
    outdated = false;
    draw();
    await new Promise(requestAnimationFrame);
    const rest = REST * (performance.now() - began - QUICK_MS);
    await new Promise((resolve) => setTimeout(resolve, Math.min(rest, 500)));
  }
  drawing = false;
}

function flash(name) {
  flashing = name;
  clearTimeout(flashTimer);
  if (name) flashTimer = setTimeout(flash, FLASH_MS);
  redraw();
}

onChange((changes) => {
  if (changes.scene && renderer) build(changes.scene);
  if (changes.pressed) {
    if (changes.pressed.count > presses) flash(`key_${changes.pressed.keys.at(-1)}`);
    presses = changes.pressed.count;
  }
  if (changes.frames || "demo" in changes) redraw();
});
steer($("overlay"), redraw);
new ResizeObserver(redraw).observe($("view"));
if (!renderer) {
  write("notice", "This browser has no WebGL 2, so the arm is not drawn. The controls still work.");
  $("notice").hidden = false;
}
