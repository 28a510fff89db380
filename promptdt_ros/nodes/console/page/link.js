// The connection to the console node, which sends what has changed in its state 20 times a second.

const RETRY_MS = 1000;
const SILENCE_MS = 1500;

export const state = { connected: false };
const listeners = [];
let socket, silence, sceneText;

/** Calls `listener(changes)` after each change to `state`. */
export const onChange = (listener) => listeners.push(listener);

export function send(request) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(request));
}

function update(changes) {
  Object.assign(state, changes);
  for (const listener of listeners) listener(changes);
}

export async function connect() {
  try {
    const text = await (await fetch("scene.json")).text();
    if (text !== sceneText) update({ scene: JSON.parse((sceneText = text)) });
  } catch {
    return retry();
  }
  socket = new WebSocket(new URL("socket", location.href.replace("http", "ws")));
  socket.onclose = retry;
  socket.onmessage = ({ data }) => {
    update({ ...JSON.parse(data), connected: true });
    // A dead network closes nothing, and the last picture must not pass for a live one.
    clearTimeout(silence);
    silence = setTimeout(() => update({ connected: false }), SILENCE_MS);
  };
}

function retry() {
  update({ connected: false });
  setTimeout(connect, RETRY_MS);
}
