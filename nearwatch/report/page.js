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

// Only the chosen category is drawn: a browser allows few 3D views at once.
function draw() {
  for (const panel of document.querySelectorAll("[data-panel]")) {
    panel.hidden = Number(panel.dataset.panel) !== picker.selectedIndex;
  }
  for (const chart of document.querySelectorAll(".chart")) {
    if (chart.closest("[hidden]")) {
      if (chart.data) Plotly.purge(chart);
    } else if (!chart.data) {
      const { data, layout } = JSON.parse(chart.nextElementSibling.textContent);
      if (layout.backdrop) data.unshift(JSON.parse(backdrop));
      Plotly.newPlot(chart, data, { ...layout, template }, config);
    }
  }
}

picker.addEventListener("change", draw);
draw();
