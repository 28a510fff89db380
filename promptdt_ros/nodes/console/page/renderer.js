// Draws flat-shaded meshes and lines with WebGL 2.

const VERTEX = `#version 300 es
layout(location = 0) in vec3 position;
uniform mat3x4 frame;
uniform mat3 axes;
uniform vec3 eye;
uniform vec2 zoom;
out vec3 point;
void main() {
  point = vec4(position, 1) * frame;
  vec3 seen = (point - eye) * axes;
  gl_Position = vec4(seen.xy * zoom, seen.z - 0.2, seen.z);
}`;

// The spot straight below the tool shows where it will land, which a flat picture cannot.
const FRAGMENT = `#version 300 es
precision highp float;
uniform vec3 colour, tool;
uniform bool solid;
in vec3 point;
out vec4 pixel;
void main() {
  vec3 normal = normalize(cross(dFdx(point), dFdy(point)));
  float light = 0.68 + 0.36 * dot(normal, vec3(0.25, -0.45, 0.86));
  bool below = normal.z > 0.99 && point.z < tool.z && distance(point.xy, tool.xy) < 0.007;
  pixel = vec4(!solid ? colour : below ? vec3(0.96, 0.55, 0) : sqrt(colour) * light, 1);
}`;

const FIXED = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0];

export class Renderer {
  constructor(gl) {
    this.gl = gl;
    const program = gl.createProgram();
    for (const [kind, source] of [[gl.VERTEX_SHADER, VERTEX], [gl.FRAGMENT_SHADER, FRAGMENT]]) {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    gl.useProgram(program);
    gl.enable(gl.DEPTH_TEST);
    const names = ["frame", "axes", "eye", "zoom", "colour", "tool", "solid"];
    this.at = Object.fromEntries(names.map((name) => [name, gl.getUniformLocation(program, name)]));
  }

  /** Triangles, from typed arrays. With no `faces`, each pair of vertices is a line. */
  shape(vertices, faces) {
    const gl = this.gl;
    const upload = (kind, values) => {
      gl.bindBuffer(kind, gl.createBuffer());
      gl.bufferData(kind, values, gl.STATIC_DRAW);
    };
    const array = gl.createVertexArray();
    gl.bindVertexArray(array);
    upload(gl.ARRAY_BUFFER, vertices);
    if (faces) upload(gl.ELEMENT_ARRAY_BUFFER, faces);
    gl.enableVertexAttribArray(0);
    gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);
    return { array, solid: Boolean(faces), count: faces?.length ?? vertices.length / 3 };
  }

  /** Each part has a `shape`, a `colour` and maybe a `frame`: the top three rows of a transform. */
  draw(parts, { eye, right, up, ahead, focal, middle }, tool) {
    const { gl, at } = this;
    const [width, height] = middle.map((half) => Math.round(2 * half * devicePixelRatio));
    if (gl.canvas.width !== width || gl.canvas.height !== height) {
      Object.assign(gl.canvas, { width, height });
    }
    gl.viewport(0, 0, width, height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.uniformMatrix3fv(at.axes, false, [...right, ...up, ...ahead]);
    gl.uniform3fv(at.eye, eye);
    gl.uniform3fv(at.tool, tool);
    gl.uniform2fv(at.zoom, middle.map((half) => focal / half));
    for (const { shape, colour, frame = FIXED } of parts) {
      gl.bindVertexArray(shape.array);
      gl.uniformMatrix3x4fv(at.frame, false, frame);
      gl.uniform3fv(at.colour, colour);
      gl.uniform1i(at.solid, shape.solid);
      if (shape.solid) gl.drawElements(gl.TRIANGLES, shape.count, gl.UNSIGNED_INT, 0);
      else gl.drawArrays(gl.LINES, 0, shape.count);
    }
  }
}
