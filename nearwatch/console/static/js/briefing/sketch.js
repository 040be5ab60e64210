// A map for paper: the window's incidents in grey, and numbered hotspots. It needs no WebGL.

import { areaLabels, mercatorX, mercatorY } from "../map/geometry.js";
import { h } from "../ui/dom.js";

const [WIDTH, HEIGHT, MARGIN, SCALE] = [800, 440, 20, 2];
const INK = "#a33a00";

export function sketch([west, south, east, north], windows, hotspots) {
  const canvas = h("canvas.sketch", {
    width: WIDTH * SCALE,
    height: HEIGHT * SCALE,
    role: "img",
    "aria-label": "Map of the hotspots in the table below",
  });
  const pen = canvas.getContext("2d");
  pen.scale(SCALE, SCALE);
  const [left, right, top, bottom] = [mercatorX(west), mercatorX(east), mercatorY(north), mercatorY(south)];
  const zoom = Math.min(
    (WIDTH - 2 * MARGIN) / (right - left),
    (HEIGHT - 2 * MARGIN) / (bottom - top),
    2 ** 24,
  );
  const at = (lon, lat) => [
    WIDTH / 2 + (mercatorX(lon) - (left + right) / 2) * zoom,
    HEIGHT / 2 + (mercatorY(lat) - (top + bottom) / 2) * zoom,
  ];

  const crowded = windows.reduce((sum, { lon }) => sum + lon.length, 0) > 20_000;
  pen.fillStyle = crowded ? "#5b667640" : "#5b667680";
  for (const { lon, lat } of windows) {
    for (let row = 0; row < lon.length; row++)
      pen.fillRect(...at(lon[row], lat[row]), crowded ? 0.8 : 1.4, crowded ? 0.8 : 1.4);
  }

  Object.assign(pen, { strokeStyle: INK, fillStyle: `${INK}1f`, lineWidth: 1.2, lineJoin: "round" });
  for (const { geometry } of hotspots) {
    pen.beginPath();
    for (const ring of geometry.type === "Polygon" ? geometry.coordinates : geometry.coordinates.flat()) {
      pen.moveTo(...at(...ring[0]));
      for (const point of ring) pen.lineTo(...at(...point));
    }
    pen.fill("evenodd");
    pen.stroke();
  }

  Object.assign(pen, {
    font: "500 11px Inter, sans-serif",
    textAlign: "center",
    textBaseline: "middle",
    lineWidth: 3,
  });
  Object.assign(pen, { strokeStyle: "#fff", fillStyle: "#444e5c" });
  for (const { geometry, properties } of areaLabels(windows)) {
    pen.strokeText(properties.name, ...at(...geometry.coordinates));
    pen.fillText(properties.name, ...at(...geometry.coordinates));
  }

  // A number that would cover another moves aside, on a line from its hotspot.
  const placed = [];
  Object.assign(pen, { strokeStyle: INK, lineWidth: 1, font: "600 11px Inter, sans-serif" });
  hotspots.forEach(({ properties }, index) => {
    const [x, y] = at(properties.lon, properties.lat);
    let spot = [x, y];
    for (let turn = 1; placed.some(([px, py]) => Math.hypot(px - spot[0], py - spot[1]) < 20); turn++) {
      spot = [x + (12 + turn) * Math.cos(turn), y + (12 + turn) * Math.sin(turn)];
    }
    placed.push(spot);
    pen.globalCompositeOperation = "destination-over";
    pen.stroke(new Path2D(`M${x} ${y}L${spot}`));
    pen.globalCompositeOperation = "source-over";
    pen.beginPath();
    pen.arc(...spot, 9, 0, 2 * Math.PI);
    pen.fillStyle = INK;
    pen.fill();
    pen.fillStyle = "#fff";
    pen.fillText(index + 1, spot[0], spot[1] + 0.5);
  });
  return canvas;
}
