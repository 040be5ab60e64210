// Incidents, drawn straight from the API's columns in one WebGL call.
// A GeoJSON source would make an object of each, copy them to a worker and cut them into tiles.

import { mercatorX, mercatorY } from "./geometry.js";

const VERTEX = `#version 300 es
uniform mat4 matrix;
uniform float size;
layout(location = 0) in vec2 position;
void main() {
  gl_Position = matrix * vec4(position, 0.0, 1.0);
  gl_PointSize = size + 1.0;
}`;

const FRAGMENT = `#version 300 es
precision highp float;
uniform vec4 colour;
uniform float size;
out vec4 result;
void main() {
  float inside = 0.5 * (size + 1.0) - length(gl_PointCoord - 0.5) * (size + 1.0);
  result = vec4(colour.rgb, 1.0) * colour.a * clamp(inside, 0.0, 1.0);
}`;

/** A MapLibre custom layer. `look(zoom, count)` gives {size in pixels, colour as [r, g, b, a]}. */
export class PointLayer {
  type = "custom";
  #windows = [];
  #origin = [0, 0];
  #offsets = new Float32Array(0); // from the origin: 32 bits of a whole-world position are metres out
  #uploaded = null;

  constructor(id, look) {
    this.id = id;
    this.look = look;
  }

  get count() {
    return this.#offsets.length / 2;
  }

  setWindows(windows) {
    this.#windows = windows.filter(({ lon }) => lon.length);
    const [first] = this.#windows;
    const [x, y] = first ? [mercatorX(first.lon[0]), mercatorY(first.lat[0])] : [0, 0];
    const offsets = new Float32Array(2 * this.#windows.reduce((sum, { lon }) => sum + lon.length, 0));
    let at = 0;
    for (const { lon, lat } of this.#windows) {
      for (let row = 0; row < lon.length; row++) {
        offsets[at++] = mercatorX(lon[row]) - x;
        offsets[at++] = mercatorY(lat[row]) - y;
      }
    }
    [this.#origin, this.#offsets] = [[x, y], offsets];
    this.map?.triggerRepaint();
  }

  /** The incident nearest a place, if within `pixels` of it; of several on one spot, the newest. */
  nearest({ lng, lat }, pixels) {
    const [x, y] = [mercatorX(lng) - this.#origin[0], mercatorY(lat) - this.#origin[1]];
    const offsets = this.#offsets;
    let least = (pixels / 512 / 2 ** this.map.getZoom()) ** 2;
    let row = -1;
    for (let at = 0; at < offsets.length; at += 2) {
      const squared = (offsets[at] - x) ** 2 + (offsets[at + 1] - y) ** 2;
      if (squared <= least) [least, row] = [squared, at / 2];
    }
    for (const { id, lon, lat, jurisdiction } of row < 0 ? [] : this.#windows) {
      if (row < id.length) return { id: id[row], lon: lon[row], lat: lat[row], jurisdiction };
      row -= id.length;
    }
    return null;
  }

  onAdd(map, gl) {
    this.map = map;
    this.program = gl.createProgram();
    for (const [type, source] of [
      [gl.VERTEX_SHADER, VERTEX],
      [gl.FRAGMENT_SHADER, FRAGMENT],
    ]) {
      const shader = gl.createShader(type);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(this.program, shader);
    }
    gl.linkProgram(this.program);
    this.uniforms = ["matrix", "size", "colour"].map((name) => gl.getUniformLocation(this.program, name));
    [this.buffer, this.vertices, this.#uploaded] = [gl.createBuffer(), gl.createVertexArray(), null];
  }

  render(gl, { defaultProjectionData }) {
    if (!this.count) return;
    const world = defaultProjectionData.mainMatrix;
    const [x, y] = this.#origin;
    const shifted = Float32Array.from(world, (value, i) =>
      i < 12 ? value : world[i - 12] * x + world[i - 8] * y + value,
    );
    const { size, colour } = this.look(this.map.getZoom(), this.count);
    gl.useProgram(this.program);
    gl.bindVertexArray(this.vertices);
    if (this.#uploaded !== this.#offsets) {
      gl.bindBuffer(gl.ARRAY_BUFFER, this.buffer);
      gl.bufferData(gl.ARRAY_BUFFER, this.#offsets, gl.STATIC_DRAW);
      gl.enableVertexAttribArray(0);
      gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
      this.#uploaded = this.#offsets;
    }
    gl.uniformMatrix4fv(this.uniforms[0], false, shifted);
    gl.uniform1f(this.uniforms[1], size * this.map.getPixelRatio());
    gl.uniform4fv(this.uniforms[2], colour);
    gl.drawArrays(gl.POINTS, 0, this.count);
    gl.bindVertexArray(null);
  }
}
