// The network's controls: search, zoom, the class, the tested differences, and a feature's neighbours.

const MOST_MATCHES = 8;
const CROWDED = 300; // In an overview of more nodes than this, a chosen feature's neighbours are set in a ring.
const RING = 40;

// Returns the function that chooses a feature by its name.
function addNetwork(net) {
  const graph = byId("graph"),
    names = net.features,
    [first, second] = net.pairs;
  const allPlaces = new Map(net.places),
    testedPlaces = new Map(net.testedPlaces ?? net.places);
  const largest = Math.max(...net.sizes.slice(0, net.tested.length + 1).map(Math.abs), 1e-300);
  const pairsOf = names.map(() => []);
  first.forEach((a, pair) => [a, second[pair]].forEach((node) => pairsOf[node].push(pair)));
  const other = (pair, node) => first[pair] + second[pair] - node;
  const classIndex = () => (byId("class").value === "" ? null : Number(byId("class").value));
  const onlyTested = () => byId("only-tested").checked;
  // The tested differences come first among the pairs, and have the test's own values.
  const differs = (pair) => pair < net.tested.length;
  const valuesOf = (pair) => net.tested[pair] ?? net.weights.map((row) => row[pair]);
  let chosen = null,
    view,
    ranges;

  function edgeOf(pair) {
    const k = classIndex();
    const size = k === null ? net.sizes[pair] : onlyTested() ? net.tested[pair]?.[k] : net.weights[k][pair];
    if (!size || (onlyTested() && !differs(pair))) return [];
    const kind = k === null ? net.kinds[net.kindOf[pair]] : net.classKinds[k][Number(size < 0)];
    const dimmed = chosen !== null && first[pair] !== chosen && second[pair] !== chosen;
    return [{ pair, a: first[pair], b: second[pair], size, kind, dimmed }];
  }

  function currentView() {
    const own = chosen === null ? [] : pairsOf[chosen].flatMap(edgeOf);
    const near = new Set([chosen, ...own.map(({ pair }) => other(pair, chosen))]);
    const overview = onlyTested() ? testedPlaces : allPlaces;
    let places = overview,
      pairs = [...Array(net.drawn).keys()];
    const inRing =
      chosen !== null &&
      (overview.size > CROWDED || !overview.has(chosen) || own.some(({ pair }) => pair >= net.drawn));
    if (inRing) {
      const ring = [...near].slice(1, RING + 1),
        turn = (2 * Math.PI) / ring.length;
      places = new Map([
        [chosen, [0, 0]],
        ...ring.map((node, at) => [node, [Math.sin(at * turn), Math.cos(at * turn)]]),
      ]);
      pairs = [...new Set([...places.keys()].flatMap((node) => pairsOf[node]))];
    }
    const edges = pairs.filter((pair) => places.has(first[pair]) && places.has(second[pair])).flatMap(edgeOf);
    const k = classIndex();
    return {
      places,
      edges,
      own,
      chosen,
      near,
      inRing,
      lacking: new Set(net.unmeasured[k]),
      bySign: k !== null || net.bySign,
    };
  }

  function describe({ pair, a, b }) {
    const values = valuesOf(pair).map((value, k) => `${net.classes[k]}: ${shown(value, "not measured")}`);
    const source = differs(pair) ? ["Differs. The test's values:"] : [];
    return [`${names[a]} – ${names[b]}`, ...source, ...values.slice(0, 12)].map(literal).join("<br>");
  }

  const nameNodes = () => nameTrace(view, names, ...ranges, graph.getBoundingClientRect());

  function draw() {
    const [xaxis, yaxis] = ranges.map((range) => ({ range: [...range], visible: false }));
    const isInSight = (place) => ranges.every(([low, high], axis) => low < place[axis] && place[axis] < high);
    const inSight = ([...view.places.values()].filter(isInSight).length + 1) / (view.places.size + 1);
    const traces = [
      ...edgeTraces(view, largest, inSight),
      middleTrace(view, describe),
      ...nodeTraces(view, names, graph.clientWidth, inSight),
      nameNodes(),
    ];
    const empty = onlyTested() ? "No tested differences here" : "No edges";
    const layout = {
      xaxis,
      yaxis,
      font: FONT,
      margin: { l: 0, r: 0, t: 0, b: 0 },
      showlegend: false,
      dragmode: "pan",
      hovermode: "closest",
      hoverlabel: { bgcolor: "#fff", font: FONT },
      annotations: view.edges.length
        ? []
        : [{ text: empty, xref: "paper", yref: "paper", x: 0.5, y: 1, showarrow: false }],
    };
    return Plotly.react(graph, traces, layout, {
      displayModeBar: false,
      responsive: true,
      scrollZoom: true,
      doubleClick: false,
    });
  }

  function showLegend() {
    const k = classIndex(),
      all = k === null;
    const key = (text, style) => element("span", {}, element("i", { style }), text);
    const keys = (all ? net.kinds : net.classKinds[k]).flatMap((kind) => {
      const here = view.edges.filter((edge) => edge.kind === kind).length;
      const total = all || !onlyTested() ? kind.count : here;
      if (!total || (view.inRing && !here) || (onlyTested() && all && kind.faint)) return [];
      return key(
        `${kind.label} (${here < total ? `${counted(here)} of ` : ""}${counted(total)})`,
        `color: ${kind.colour}`,
      );
    });
    if (!view.bySign && view.edges.some(({ size }) => size < 0))
      keys.push(key("negative", "border-top-style: dashed"));
    if (view.lacking.size) keys.push(element("span", {}, `× not measured (${counted(view.lacking.size)})`));
    const title = all
      ? net.title
      : `${onlyTested() ? "The test's values" : "Estimated edges"} in ${net.classes[k]}`;
    byId("legend").replaceChildren(element("strong", {}, title), ...keys);
  }

  function showNeighbours() {
    const note = (text) => element("p", { className: "muted" }, text);
    if (chosen === null) {
      const help =
        "Search for a feature, or click one, to see its neighbours and their values. " +
        "Drag to move. Zoom with the buttons, or with Ctrl and the wheel.";
      return byId("neighbours").replaceChildren(note(help));
    }
    const numbers = (tag, texts) => texts.map((text) => element(tag, { className: "number" }, text));
    const rows = view.own.slice(0, 5 * RING).map(({ pair }) => {
      const node = other(pair, chosen),
        values = valuesOf(pair).map((value) => shown(value, "not measured"));
      return element(
        "tr",
        { className: differs(pair) ? "found" : "" },
        element(
          "td",
          {},
          button(names[node], () => choose(node), "link"),
          differs(pair) ? " *" : "",
        ),
        ...numbers("td", values),
      );
    });
    const head = element(
      "thead",
      {},
      element("tr", {}, element("th", {}, "neighbour"), ...numbers("th", net.classes)),
    );
    const lacking = net.classes.filter((_, k) => net.unmeasured[k].includes(chosen)),
      total = net.degrees[chosen];
    const notes = [
      rows.length < total
        ? `Listed here: ${counted(rows.length)} of its ${counted(total)} neighbours.`
        : total
          ? ""
          : "It has no edges.",
      view.inRing && view.own.length > RING ? `The first ${RING} are drawn.` : "",
      lacking.length ? `It was not measured in ${lacking.join(", ")}.` : "",
      view.own.some(({ pair }) => differs(pair))
        ? "* A tested difference, with the test's own partial correlations."
        : "",
    ];
    const table = rows.length ? element("table", {}, head, element("tbody", {}, ...rows)) : "";
    byId("neighbours").replaceChildren(
      element("h3", {}, names[chosen]),
      table,
      ...notes.filter(Boolean).map(note),
    );
  }

  function update(refit) {
    view = currentView();
    const framed = view.own.length && !view.inRing ? view.near : view.places.keys();
    if (refit || chosen !== null) ranges = rangesOf([...framed].map((node) => view.places.get(node)));
    showLegend();
    showNeighbours();
    return draw();
  }

  function choose(node) {
    chosen = node;
    byId("search").value = node === null ? "" : names[node];
    byId("matches").replaceChildren();
    update(true);
  }

  function matches() {
    const text = byId("search").value.trim(),
      lower = text.toLowerCase();
    const rank = (node) => (names[node] === text ? -1 : names[node].toLowerCase().indexOf(lower));
    const found = [...names.keys()].filter((node) => text && names[node].toLowerCase().includes(lower));
    return found.sort((a, b) => rank(a) - rank(b) || names[a].length - names[b].length);
  }

  function search() {
    if (!byId("search").value.trim()) return choose(null);
    const found = matches(),
      rest = found.length - MOST_MATCHES;
    const buttons = found.slice(0, MOST_MATCHES).map((node) => button(names[node], () => choose(node)));
    byId("matches").replaceChildren(
      ...buttons,
      rest > 0 ? `and ${counted(rest)} more` : found.length ? "" : "No feature has such a name.",
    );
  }

  function zoom(factor) {
    const centre = view.places.get(chosen) ?? ranges.map(([low, high]) => (low + high) / 2);
    ranges = ranges.map(([low, high], axis) =>
      [-1, 1].map((side) => centre[axis] + (side * factor * (high - low)) / 2),
    );
    draw();
  }

  byId("class").append(...net.classes.map((name, k) => element("option", { value: k }, name)));
  byId("class").hidden = net.classes.length === 1;
  byId("tested").hidden = !net.isTested;
  byId("class").onchange = () => update(false);
  byId("only-tested").onchange = () => update(true);
  byId("search").oninput = search;
  byId("search").onkeydown = ({ key }) => {
    if (key === "Enter" && matches().length) choose(matches()[0]);
  };
  byId("zoom-in").onclick = () => zoom(0.6);
  byId("zoom-out").onclick = () => zoom(1 / 0.6);
  byId("reset").onclick = () => choose(null);
  // A plain wheel scrolls the page. A pinch on a touchpad arrives as a wheel with Ctrl.
  graph.addEventListener("wheel", (event) => event.ctrlKey || event.stopPropagation(), true);
  update(true).then(() => {
    graph.on(
      "plotly_click",
      ({ points: [{ customdata }] }) => customdata !== undefined && choose(customdata),
    );
    graph.on("plotly_relayout", () => {
      ranges = [graph.layout.xaxis.range, graph.layout.yaxis.range];
      draw();
    });
  });
  return (name) => choose(names.indexOf(name));
}
