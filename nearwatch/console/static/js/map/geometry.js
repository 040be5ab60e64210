// The little geometry that drawing needs.

const EARTH = 6_371_008.8; // metres
const RADIAN = Math.PI / 180;

/** Web Mercator, with the world as the unit square. */
export const mercatorX = (lon) => lon / 360 + 0.5;
export const mercatorY = (lat) =>
  0.5 - Math.asinh(Math.tan(Math.max(-85, Math.min(85, lat)) * RADIAN)) / (2 * Math.PI);

export const feature = (type, coordinates, properties = {}) => ({
  type: "Feature",
  geometry: { type, coordinates },
  properties,
});

export const collection = (features) => ({ type: "FeatureCollection", features });

function moved([lon, lat], east, north) {
  return [lon + east / EARTH / RADIAN / Math.cos(lat * RADIAN), lat + north / EARTH / RADIAN];
}

export function circle(centre, radius, properties) {
  const at = (step) =>
    moved(centre, radius * Math.cos((step * Math.PI) / 32), radius * Math.sin((step * Math.PI) / 32));
  return feature("Polygon", [Array.from({ length: 65 }, (_, step) => at(step % 64))], properties);
}

export function square(centre, side, properties) {
  const corners = [
    [-1, -1],
    [1, -1],
    [1, 1],
    [-1, 1],
    [-1, -1],
  ];
  return feature(
    "Polygon",
    [corners.map(([x, y]) => moved(centre, (x * side) / 2, (y * side) / 2))],
    properties,
  );
}

/** A line and its head. It bends to its right, so that routes in opposite directions stay apart. */
export function arrow(from, to, properties) {
  const squeeze = Math.cos(from[1] * RADIAN);
  const east = (((to[0] - from[0] + 540) % 360) - 180) * squeeze;
  const north = to[1] - from[1];
  const BEND = 0.5;
  const line = Array.from({ length: 13 }, (_, step) => {
    const along = 0.06 + (step / 12) * 0.84;
    const aside = BEND * along * (1 - along);
    return [from[0] + (east * along + north * aside) / squeeze, from[1] + north * along - east * aside];
  });
  const [before, tip] = line.slice(-2);
  const bearing = Math.atan2((tip[0] - before[0]) * squeeze, tip[1] - before[1]) / RADIAN;
  return [feature("LineString", line, properties), feature("Point", tip, { ...properties, bearing })];
}

/** Every [lon, lat] of a geometry. */
export const positions = ({ coordinates }) => {
  const flat = coordinates.flat(Infinity);
  return Array.from({ length: flat.length / 2 }, (_, index) => flat.slice(2 * index, 2 * index + 2));
};

/** [west, south, east, north] around some [lon, lat]; null if there are none. */
export function extent(points) {
  if (!points.length) return null;
  return points.reduce(
    ([west, south, east, north], [lon, lat]) => [
      Math.min(west, lon),
      Math.min(south, lat),
      Math.max(east, lon),
      Math.max(north, lat),
    ],
    [...points[0], ...points[0]],
  );
}

export const extentOfSummaries = (summaries) =>
  extent(summaries.flatMap(({ bounds }) => (bounds ? [bounds.slice(0, 2), bounds.slice(2)] : [])));

const quantile = (values, share) => Float64Array.from(values).sort()[Math.round(share * (values.length - 1))];

/** Around all but the stray incidents; null if there are none. `windows` are the API's columns. */
export function extentOfMost(windows) {
  const columns = ["lon", "lat"].map((name) => windows.flatMap((each) => each[name]));
  if (!columns[0].length) return null;
  return [0.02, 0.98].flatMap((share) => columns.map((values) => quantile(values, share)));
}

/** The area of the incident nearest a place, which says more to a reader than its coordinates. */
export function areaNear({ areas, area, lon, lat }, [x, y]) {
  const squeeze = Math.cos(y * RADIAN);
  let [least, code] = [Infinity, -1];
  for (let row = 0; row < area.length; row++) {
    const squared = ((lon[row] - x) * squeeze) ** 2 + (lat[row] - y) ** 2;
    if (squared < least) [least, code] = [squared, area[row]];
  }
  return areas[code];
}

/** A label for each area, at the median of its incidents. */
export function areaLabels(windows) {
  const median = (values) => quantile(values, 0.5);
  return windows.flatMap(({ areas, area, lon, lat }) => {
    const rows = areas.map(() => []);
    for (let row = 0; row < area.length; row++) rows[area[row]]?.push(row);
    const label = (own, code) =>
      feature("Point", [median(own.map((row) => lon[row])), median(own.map((row) => lat[row]))], {
        name: areas[code],
      });
    return rows.flatMap((own, code) => (own.length >= 10 ? [label(own, code)] : []));
  });
}
