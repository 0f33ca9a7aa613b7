// A view of the network as Plotly's traces. A view has `places`, a Map from feature to [x, y]; `edges`, each
// with its ends a and b, size and kind; the `chosen` feature; and those that are `near` it or `lacking`.

const WIDTHS = 6;
const MOST_MIDDLES = 500;
const NAME_ALL = 60;
const ROOM_PER_NAME = 9000; // In square pixels.
const LETTER = 7.5,
  LINE = 13; // The size of text, in pixels.

// A trace has one width and colour, so edges are grouped into a few of each.
// `inSight` is the share of the nodes in view, so that edges and nodes grow as one zooms in.
function edgeTraces(view, largest, inSight) {
  const groups = new Map(),
    crowding = Math.min(1, (150 / (inSight * view.edges.length)) ** 0.25);
  for (const { a, b, size, kind, dimmed } of view.edges) {
    const share = Math.min(1, Math.ceil((WIDTHS * Math.abs(size)) / largest) / WIDTHS),
      dashed = size < 0 && !view.bySign;
    const key = [kind.label, share, dashed, dimmed].join();
    if (!groups.has(key)) {
      const faint = kind.faint && view.chosen === null;
      const width =
        (view.chosen === null || dimmed ? crowding : 1) * ((kind.faint ? 0.5 : 1.6) + 4.2 * share);
      groups.set(key, {
        x: [],
        y: [],
        mode: "lines",
        hoverinfo: "skip",
        opacity: dimmed ? 0.1 : faint ? 0.25 + 0.75 * share : 1,
        line: {
          color: kind.colour,
          width,
          dash: dashed ? `${2 + 2 * width}px,${2 + width}px` : "solid",
          simplify: false,
        },
        meta: 4 * !dimmed + 2 * !kind.faint + share,
      });
    }
    const trace = groups.get(key),
      from = view.places.get(a),
      to = view.places.get(b);
    trace.x.push(from[0], to[0], null);
    trace.y.push(from[1], to[1], null);
  }
  return [...groups.values()].sort((one, other) => one.meta - other.meta);
}

// Unseen points that give the values of an edge when its middle is pointed at.
function middleTrace(view, describe) {
  const edges = view.edges.filter((edge) => !edge.dimmed).slice(0, MOST_MIDDLES);
  const middle = (axis) => edges.map(({ a, b }) => (view.places.get(a)[axis] + view.places.get(b)[axis]) / 2);
  return {
    x: middle(0),
    y: middle(1),
    mode: "markers",
    marker: { size: 4, opacity: 0 },
    hoverinfo: "text",
    hovertext: edges.map(describe),
  };
}

// One trace for each look, as Plotly is several times slower with a style for every point.
function nodeTraces(view, names, width, inSight) {
  const size = Math.min(13, Math.max(3.5, (0.16 * width) / Math.sqrt(inSight * view.places.size)));
  const outline = (color) => ({ width: 1, color });
  const looks = {
    far: { size, color: "#fff", line: outline("#ccc") },
    plain: { size, color: "#fff", line: outline("#333") },
    lacking: { size, symbol: "x-thin", line: outline("#888") },
    different: { size: Math.max(size, 9), color: "#fff", line: { width: 1.5, color: "#222" } },
    chosen: { size: size + 5, color: "#222" },
  };
  const different = new Set(view.edges.flatMap(({ a, b, kind }) => (kind.faint ? [] : [a, b])));
  function lookOf(node) {
    if (view.lacking.has(node)) return "lacking";
    if (node === view.chosen) return "chosen";
    if (view.chosen !== null && !view.near.has(node)) return "far";
    return different.has(node) ? "different" : "plain";
  }
  return Object.entries(looks).map(([look, marker]) => {
    const nodes = [...view.places.keys()].filter((node) => lookOf(node) === look);
    return {
      x: nodes.map((node) => view.places.get(node)[0]),
      y: nodes.map((node) => view.places.get(node)[1]),
      mode: "markers",
      marker,
      customdata: nodes,
      hoverinfo: "text",
      hovertext: nodes.map((node) => literal(names[node]) + (look === "lacking" ? "<br>not measured" : "")),
    };
  });
}

// The names that have room at this zoom: the chosen feature's first, then those with differences, then hubs.
function nameTrace(view, names, [left, right], [bottom, top], box) {
  const weight = new Map([...view.places.keys()].map((node) => [node, node === view.chosen ? Infinity : 0]));
  for (const { a, b, kind, dimmed } of view.edges) {
    if (!dimmed) for (const node of [a, b]) weight.set(node, weight.get(node) + (kind.faint ? 1 : 100));
  }
  const wanted = [...weight.keys()].filter((node) => view.chosen === null || view.near.has(node));
  const trace = { x: [], y: [], text: [], textposition: [], mode: "markers+text", hoverinfo: "skip" },
    taken = [];
  const most = wanted.length <= NAME_ALL ? NAME_ALL : (box.width * box.height) / ROOM_PER_NAME;
  for (const node of wanted.sort((one, other) => weight.get(other) - weight.get(one))) {
    const [x, y] = view.places.get(node),
      half = (LETTER * names[node].length) / 2 + 2;
    const across = (box.width * (x - left)) / (right - left),
      up = (box.height * (y - bottom)) / (top - bottom);
    if (across < 0 || across > box.width || up < 0 || up > box.height) continue;
    const [align, shift] =
      across < half ? ["right", half] : across > box.width - half ? ["left", -half] : ["center", 0];
    const isFree = (lift) =>
      taken.every(([u, v, w]) => Math.abs(across + shift - u) > half + w || Math.abs(up + lift - v) > LINE);
    const lift = [LINE, -LINE].find(isFree) ?? (wanted.length <= NAME_ALL && box.width > 500 ? LINE : null);
    if (lift === null) continue;
    trace.x.push(x);
    trace.y.push(y);
    trace.text.push(literal(names[node]));
    trace.textposition.push(`${lift > 0 ? "top" : "bottom"} ${align}`);
    if (taken.push([across + shift, up + lift, half]) >= most) break;
  }
  return { ...trace, marker: { size: 9, opacity: 0 } };
}

// The ranges of x and y that hold these points, with a margin for names.
function rangesOf(points) {
  return [0, 1].map((axis) => {
    const values = points.length ? points.map((point) => point[axis]) : [0];
    const low = Math.min(...values),
      high = Math.max(...values),
      margin = 0.07 * (high - low) + 0.25;
    return [low - margin, high + margin];
  });
}
