// Draws a line over the share of the cases that are acted on, with labelled points and the limit shaded.
function drawCurve(svg, { line, points, limit, across, formatX, formatY }) {
  const width = svg.clientWidth || 600, height = 210, frame = { left: 64, right: width - 16, top: 10, bottom: height - 40 };
  const add = (name, attributes, text) => {
    const element = svg.appendChild(document.createElementNS(svg.namespaceURI, name));
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
    element.textContent = text ?? "";
  };
  function ticks(low, high, wanted) {
    const power = 10 ** Math.floor(Math.log10((high - low) / wanted));
    const step = power * [1, 2, 5, 10].find(each => (high - low) / (each * power) <= wanted);
    return Array.from({ length: wanted + 1 }, (_, at) => (Math.ceil(low / step) + at) * step).filter(each => each <= high * (1 + 1e-9));
  }

  // The axes fit the part of the curve where the decision is.
  const most = Math.min(1, Math.max(0.02, 2 * Math.max(...points.map(point => point.x))));
  const shown = line.filter((_, at) => (line[at + 1]?.[0] ?? 0) <= most), marked = [0, ...points.map(point => point.y)];
  const heights = shown.map(point => point[1]), top = Math.max(...heights, ...marked), floor = Math.min(...marked);
  const bottom = Math.max(Math.min(...heights, floor), floor - (top - floor || Infinity)), span = top - bottom || 1;
  const [low, high] = [bottom - 0.04 * span, top + 0.18 * span];
  const x = value => frame.left + (value / most) * (frame.right - frame.left);
  const y = value => frame.bottom - ((value - low) / (high - low)) * (frame.bottom - frame.top);
  const box = { x: frame.left, y: frame.top, width: frame.right - frame.left, height: frame.bottom - frame.top };

  svg.replaceChildren();
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  if (limit < most) {
    add("rect", { ...box, class: "over", x: x(limit), width: frame.right - x(limit) });
    if (frame.right - x(limit) > 90) add("text", { x: frame.right - 6, y: frame.bottom - 6, "text-anchor": "end" }, "Over the limit");
  }
  for (const tick of ticks(low, high, 4)) {
    add("path", { class: tick ? "grid" : "axis", d: `M${frame.left} ${y(tick)}H${frame.right}` });
    add("text", { x: frame.left - 6, y: y(tick) + 4, "text-anchor": "end" }, formatY(tick));
  }
  for (const tick of ticks(0, most, width > 420 ? 7 : 4)) add("text", { x: x(tick), y: frame.bottom + 16, "text-anchor": "middle" }, formatX(tick));
  add("text", { x: (frame.left + frame.right) / 2, y: height - 5, "text-anchor": "middle" }, across);
  add("svg", { ...box, viewBox: Object.values(box).join(" ") });
  const path = svg.lastChild.appendChild(document.createElementNS(svg.namespaceURI, "polyline"));
  path.setAttribute("points", shown.map(([first, second]) => `${x(first).toFixed(1)},${y(second).toFixed(1)}`).join(" "));
  points.forEach((point, at) => {
    const side = (x(point.x) - frame.left) / box.width, anchor = side < 0.25 ? "start" : side > 0.75 ? "end" : "middle";
    add("circle", { class: at ? "other" : "chosen", cx: x(point.x), cy: y(point.y), r: 4.5 });
    // The lower of two points has its label below, so that the labels do not meet.
    const below = points.length > 1 && at === (points[0].y < points[1].y ? 0 : 1) && y(point.y) < frame.bottom - 20;
    add("text", { class: at ? "other" : "chosen", x: x(point.x), y: y(point.y) + (below ? 18 : -10), "text-anchor": anchor }, point.label);
  });
}
