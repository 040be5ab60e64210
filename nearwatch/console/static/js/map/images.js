// The map's symbols, drawn in the colours of the theme.

import { SEVERITY_SHAPES } from "../ui/icons.js";
import { colour } from "./palette.js";

const SIDE = 28; // an icon's 24 units, and room for its halo
const SCALE = 2;

/** `strokes` is a list of [path, colour, line width]; no width fills the path. */
function image(strokes) {
  const pen = new OffscreenCanvas(SIDE * SCALE, SIDE * SCALE).getContext("2d", { willReadFrequently: true });
  pen.setTransform(SCALE, 0, 0, SCALE, 2 * SCALE, 2 * SCALE);
  for (const [path, name, lineWidth] of strokes) {
    Object.assign(pen, {
      lineWidth,
      lineCap: "round",
      lineJoin: "round",
      fillStyle: colour(name),
      strokeStyle: colour(name),
    });
    pen[lineWidth ? "stroke" : "fill"](new Path2D(path));
  }
  return pen.getImageData(0, 0, SIDE * SCALE, SIDE * SCALE);
}

const CROSS = "M12 3v6M12 15v6M3 12h6M15 12h6";

export function drawImages(map) {
  const images = {
    head: [["M12 3 19 18l-7-3.5L5 18z", "flow"]],
    peak: [
      [CROSS, "map", 5],
      [CROSS, "text", 2],
    ],
  };
  for (const [severity, { outline, mark }] of Object.entries(SEVERITY_SHAPES)) {
    images[severity] = [
      [outline, "map", 4],
      [outline, `${severity}-mark`],
      [mark, `on-${severity}`, 2.2],
    ];
  }
  for (const [name, strokes] of Object.entries(images)) {
    if (map.hasImage(name)) map.updateImage(name, image(strokes));
    else map.addImage(name, image(strokes), { pixelRatio: SCALE });
  }
}
