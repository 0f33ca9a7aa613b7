// Puts the network, the tables and the tuning on the page.

function addTuning({ curves, chosen, x, y, log, colours }) {
  const lines = curves.map((curve, at) => ({
    ...curve,
    mode: "lines+markers",
    showlegend: Boolean(curve.name),
    marker: { size: 5, color: colours[at % colours.length] },
  }));
  const star = {
    ...chosen,
    name: "chosen",
    mode: "markers",
    marker: { symbol: "star", size: 15, color: "#222" },
  };
  const axis = (text) => ({ title: { text }, fixedrange: true, automargin: true, zeroline: false });
  const layout = {
    xaxis: { ...axis(x), ...(log && { type: "log", dtick: "D2", tickformat: "~g" }) },
    yaxis: axis(y),
    font: FONT,
    height: 340,
    margin: { l: 10, r: 10, t: 10, b: 10 },
    dragmode: false,
    legend: { orientation: "h", y: 1, yanchor: "bottom" },
  };
  Plotly.newPlot("tuning", [...lines, star], layout, { displayModeBar: false, responsive: true });
}

const chooseFeature = addNetwork(NUMBERS.network);

for (const [name, columns] of Object.entries(NUMBERS.tables)) {
  addTable(byId(name), columns, (feature) => {
    chooseFeature(feature);
    byId("search").scrollIntoView();
  });
}

if (NUMBERS.tuning) addTuning(NUMBERS.tuning);

// The text stays selected, so it can be copied by hand where the browser refuses the clipboard.
byId("copy").onclick = () => {
  getSelection().selectAllChildren(byId("paragraph"));
  navigator.clipboard?.writeText(byId("paragraph").innerText).then(
    () => (byId("copy").textContent = "Copied"),
    () => {},
  );
};
