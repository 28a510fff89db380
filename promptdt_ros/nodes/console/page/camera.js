// A camera that orbits a point. Points are [x, y, z] in m, in the arm's base frame, with z up.

import { $ } from "./dom.js";

export const add = (a, b, times = 1) => a.map((value, i) => value + times * b[i]);
export const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export const camera = { centre: [0, 0, 0.3], yaw: -1.3, pitch: 0.6, distance: 1.5 };

/** The eye, its three axes, and the focal length and the middle of the picture in pixels. */
export function lens() {
  const { yaw, pitch, centre, distance } = camera;
  const [cy, sy, cp, sp] = [Math.cos(yaw), Math.sin(yaw), Math.cos(pitch), Math.sin(pitch)];
  const [right, up, ahead] = [[-sy, cy, 0], [-sp * cy, -sp * sy, cp], [-cp * cy, -cp * sy, -sp]];
  const middle = [$("view").clientWidth / 2, $("view").clientHeight / 2];
  const focal = 3.6 * Math.min(...middle);
  return { eye: add(centre, ahead, -distance), right, up, ahead, focal, middle };
}

/** A point's pixel in the view. */
export function project(point, { eye, right, up, ahead, focal, middle } = lens()) {
  const way = add(point, eye, -1);
  const scale = focal / Math.max(dot(way, ahead), 0.01);
  return add(middle, [dot(way, right), -dot(way, up)], scale);
}

/** The point at height `z` that is seen at `pixel`, or null near and above the horizon. */
export function unproject(pixel, z) {
  const { eye, right, up, ahead, focal, middle } = lens();
  const [x, y] = add(pixel, middle, -1);
  const ray = add(add(ahead, right, x / focal), up, -y / focal);
  const depth = (z - eye[2]) / ray[2];
  return depth > 0 && depth < 3 * camera.distance ? add(eye, ray, depth) : null;
}

/** Drag to orbit; wheel or pinch to zoom; right-drag, shift-drag or two fingers to pan. */
export function steer(surface, redraw) {
  const pointers = new Map();
  const zoom = (factor) => (camera.distance = clamp(camera.distance * factor, 0.3, 8));
  surface.oncontextmenu = (event) => event.preventDefault();
  surface.onlostpointercapture = (event) => pointers.delete(event.pointerId);
  surface.onpointerdown = (event) => {
    surface.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, [event.x, event.y]);
  };
  surface.onpointermove = (event) => {
    const [was, now] = [pointers.get(event.pointerId), [event.x, event.y]];
    if (!was) return;
    const [x, y] = add(now, was, -1);
    const other = [...pointers.values()].find((pointer) => pointer !== was);
    const gap = (pointer) => Math.hypot(...add(pointer, other, -1)) + 1;
    if (other) zoom(gap(was) / gap(now));
    if (other || event.shiftKey || event.buttons > 1) {
      const { right, up, focal } = lens();
      const scale = camera.distance / focal / pointers.size;
      camera.centre = add(add(camera.centre, right, -x * scale), up, y * scale);
    } else {
      camera.yaw -= x / 200;
      camera.pitch = clamp(camera.pitch + y / 200, 0.05, 1.55);
    }
    pointers.set(event.pointerId, now);
    redraw();
  };
  surface.onwheel = (event) => {
    event.preventDefault();
    zoom(Math.exp(event.deltaY / 1000));
    redraw();
  };
}
