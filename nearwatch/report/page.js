const axis = { automargin: true, gridcolor: "#edf0f3", zeroline: false, title: { standoff: 8, font: { size: 12 } } };
const template = {
  layout: {
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "#3b4654" },
    margin: { l: 10, r: 10, t: 10, b: 10 },
    showlegend: false,
    hovermode: "closest",
    legend: { orientation: "h", x: 0, y: 1.01, yanchor: "bottom", itemsizing: "constant", itemwidth: 30 },
    xaxis: axis,
    yaxis: { ...axis, ticklabelstandoff: 4 },
  },
};
const config = { responsive: true, displayModeBar: false };
const backdrop = document.getElementById("backdrop").textContent;
const picker = document.querySelector("select");
const charts = [...document.querySelectorAll(".chart")];

const waiting = () => charts.filter((chart) => !chart.data && !chart.closest("[hidden]"));
const remoteness = (chart) => Math.abs(chart.getBoundingClientRect().top - innerHeight / 4);

function draw(chart) {
  const { data, layout } = JSON.parse(chart.nextElementSibling.textContent);
  if (layout.backdrop) data.unshift(JSON.parse(backdrop));
  Plotly.newPlot(chart, data, { ...layout, template }, config);
}

// One chart at a time, nearest the reader first, so that the page can be read and scrolled at once.
function drawNext() {
  const [next] = waiting().sort((a, b) => remoteness(a) - remoteness(b));
  document.querySelector("main").ariaBusy = Boolean(next);
  if (!next) return;
  setTimeout(drawNext);
  draw(next);
}

// Only the chosen category is drawn: a browser allows few 3D views at once.
function showCategory() {
  for (const panel of document.querySelectorAll("[data-panel]")) {
    panel.hidden = Number(panel.dataset.panel) !== picker.selectedIndex;
  }
  for (const chart of charts) if (chart.data && chart.closest("[hidden]")) Plotly.purge(chart);
  drawNext();
}

picker.addEventListener("change", showCategory);
addEventListener("beforeprint", () => waiting().forEach(draw));
showCategory();
