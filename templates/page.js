// Shows a chart's values under the pointer, a finger or the arrow keys. The words are in the markup.
for (const figure of document.querySelectorAll("figure[data-readings]")) {
  const marks = figure.dataset.readings.split("\n").filter(Boolean).map((line) => {
    const [panel, name, ...points] = line.split("\t");
    return points.map((point) => {
      const [x, y, ...words] = point.split(" ");
      return { panel, name, x: x / 1000, y: y / 1000, words: words.join(" ") };
    });
  });
  if (!marks.length) continue;
  const add = (name, tag) => figure.appendChild(Object.assign(document.createElement(tag), { className: name }));
  const ring = add("ring", "div"), reading = add("reading", "p");
  ring.hidden = true;
  reading.setAttribute("role", "status");
  // A title would show as a second tooltip over the first.
  for (const title of figure.querySelectorAll("svg > title")) {
    title.parentNode.setAttribute("aria-label", title.textContent);
    title.remove();
  }
  figure.tabIndex = 0;
  figure.setAttribute("aria-description", "The arrow keys read its values.");

  // Gives a point's place within the figure, in whichever layout is on show.
  const locator = () => {
    const svg = [...figure.querySelectorAll("svg")].find((each) => each.getBoundingClientRect().width);
    const frames = svg.parentNode.dataset.frames.split(",").map((frame) => frame.split(" ").map(Number));
    const box = svg.getBoundingClientRect(), origin = figure.getBoundingClientRect();
    const scale = box.width / svg.viewBox.baseVal.width;
    return (point) => {
      const [left, top, width, height] = frames[point.panel];
      return [box.left - origin.left + scale * (left + point.x * width), box.top - origin.top + scale * (top + (1 - point.y) * height)];
    };
  };
  let mark = 0, at = 0;
  const show = () => {
    const point = marks[mark][at], [x, y] = locator()(point);
    const name = Object.assign(document.createElement("strong"), { textContent: point.name });
    reading.replaceChildren(name, point.name ? "\n" : "", point.words);
    ring.hidden = false;
    Object.assign(ring.style, { left: `${x}px`, top: `${y}px` });
    const left = Math.max(0, Math.min(x - reading.offsetWidth / 2, figure.clientWidth - reading.offsetWidth));
    const above = y - reading.offsetHeight - 12;
    Object.assign(reading.style, { left: `${left}px`, top: `${above < 0 ? y + 12 : above}px` });
  };
  const hide = () => {
    ring.hidden = true;
    reading.replaceChildren();
  };
  // Chooses the nearest point. A mark of one point is a labelled one, and wins over the line under it.
  const choose = (x, y, among) => {
    const locate = locator();
    let least = Infinity;
    for (const index of among) {
      marks[index].forEach((point, place) => {
        const [across, down] = locate(point);
        const distance = Math.hypot(across - x, (down - y) / 2) - (marks[index].length === 1 ? 4 : 0);
        if (distance < least) [least, mark, at] = [distance, index, place];
      });
    }
  };
  const follow = (event) => {
    const origin = figure.getBoundingClientRect();
    choose(event.clientX - origin.left, event.clientY - origin.top, marks.keys());
    show();
  };
  figure.addEventListener("pointermove", follow);
  figure.addEventListener("pointerdown", follow);
  // A finger leaves when it is lifted, which is when its reading can first be seen.
  figure.addEventListener("pointerleave", (event) => event.pointerType === "touch" || hide());
  figure.addEventListener("pointercancel", hide);
  figure.addEventListener("focus", show);
  figure.addEventListener("blur", hide);
  addEventListener("resize", () => ring.hidden || show());
  addEventListener("keydown", (event) => event.key === "Escape" && hide());
  figure.addEventListener("keydown", (event) => {
    const along = { ArrowLeft: -1, ArrowRight: 1 }[event.key], across = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!(along || across) || event.altKey || event.metaKey) return;
    event.preventDefault();
    const next = (step) => (mark + step + marks.length) % marks.length;
    if (across) {
      choose(...locator()({ ...marks[mark][at], panel: marks[next(across)][0].panel }), [next(across)]);
    } else if (marks[mark][at + along]) {
      at += along;
    } else {
      mark = next(along);
      at = along > 0 ? 0 : marks[mark].length - 1;
    }
    show();
  });
}

// Scrolling to a section leaves the address alone: the what-if panel keeps its position there, and in a
// notebook's frame a link would load the notebook.
for (const link of document.querySelectorAll(".contents a")) {
  link.addEventListener("click", (event) => {
    const section = document.getElementById(link.getAttribute("href").slice(1));
    event.preventDefault();
    section.tabIndex = -1;
    section.focus({ preventScroll: true });
    section.scrollIntoView();
  });
}
