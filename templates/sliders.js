// Reads the controls, has a policy picked for them, and puts it into the words that came with the memo.
const data = JSON.parse(panel.querySelector("[type='application/json']").textContent);
const { words, scale } = data, numbers = numberFormats(data.numbers), candidates = picker(data.candidates);
const part = name => panel.querySelector(`.sliders-${name}`);
const fill = (template, slots) => template.map((text, at) => (at % 2 ? slots[text] : text)).join("");
const capital = text => text.charAt(0).toUpperCase() + text.slice(1);
const money = perCase => numbers.money(Math.abs(perCase) < 1e-9 ? 0 : perCase * scale);
const ADDRESS = "#what-if:", isPriced = Boolean(data.candidates.cells);

function element(name, className, ...children) {
  const made = Object.assign(document.createElement(name), className && { className });
  made.append(...children);
  return made;
}

// `value` is in the reader's terms: a cost is positive, a share is in percent, and null is no limit.
const controls = data.sliders.map((slider, at) => {
  const row = panel.querySelectorAll(".slider")[at], [typed, range] = row.querySelectorAll("input");
  const stated = slider.stated === null ? null : numbers.clean(slider.stated);
  return { ...slider, stated, value: stated, typed, range, fault: row.querySelector(".slider-fault") };
});
const isCapacity = control => control.limit === "count" || control.limit === "share";

function fault(control, value) {
  const { least, most, limit, key } = control;
  if (value === null && isCapacity(control)) return "";
  if (!Number.isFinite(value) || Math.abs(value) > 1e15) return `Type a number, such as ${numbers.exact(control.stated || 1500)}.`;
  if (limit === "count" && !Number.isInteger(value)) return "Type a whole number.";
  if ((limit || key === "success_rate") && value <= 0) return "Type a number above 0.";
  if (most !== null && (value < least || value > most)) return `Type a number from ${numbers.exact(least)} to ${numbers.exact(most)}.`;
  return least !== null && value < least ? `Type ${numbers.exact(least)} or more.` : "";
}

function set(control, value, source) {
  control.fault.textContent = fault(control, value);
  control.typed.setAttribute("aria-invalid", Boolean(control.fault.textContent));
  if (control.fault.textContent) return;
  control.value = value;
  const text = value === null ? "" : numbers.exact(value);
  if (source !== control.typed) control.typed.value = text;
  if (source !== control.range) control.range.value = value === null ? 100 : (100 * (value - control.low)) / (control.high - control.low);
  control.range.setAttribute("aria-valuetext", text ? `${text} ${control.unit}` : control.typed.placeholder);
}

// The far end of a capacity's slider is no limit. Other stops are round numbers.
function slidTo(control) {
  const step = (control.high - control.low) / 100, place = control.range.valueAsNumber;
  if (place === 100 && isCapacity(control)) return null;
  const round = Math.max(10 ** Math.floor(Math.log10(step)), control.limit === "count" ? 1 : 0);
  const value = numbers.clean(Math.round((control.low + place * step) / round) * round);
  return Math.min(Math.max(value, control.limit ? round : control.least ?? -Infinity), control.most ?? Infinity);
}

function instruction({ policy, instruction, used, model }) {
  if (instruction) return instruction;
  if (policy.rule === "baseline") return `keep to ${fill(words.today)}`;
  if (policy.shares) {
    const drawn = policy.shares.map((share, action) => [share, action]).filter(([share]) => share > 0).sort(([a], [b]) => a - b);
    if (drawn.length === 1) return words.sole[drawn[0][1]][0];
    if (!words.actions.length) return fill(words.lot, { share: numbers.percent(policy.shares[1]) });
    const rest = words.rests[drawn.pop()[1]];
    return `${drawn.map(([share, action]) => fill(words.lots[action], { share: numbers.percent(share) })).join(", ")} and ${rest}`;
  }
  const thresholds = Object.fromEntries((policy.cutoffs ?? []).map((cutoff, step) => [step + 1, typeof cutoff === "number" && numbers.exact(model.sign * cutoff)]));
  const key = policy.rule === "per_case" || policy.portion ? policy.rule : used.join("");
  return fill(model.words[key], { ...thresholds, share: policy.portion && numbers.percent(policy.portion) });
}

const noun = ({ policy, noun }) =>
  noun ?? (policy.rule === "baseline" ? fill(words.today) : words.sole[policy.shares.indexOf(1)]?.[1] ?? words.randomPick);

function decision({ at, chosen, stays }) {
  if (!chosen) return fill(at.isSound ? words.impossible : words.disorder);
  const frame = data.candidates.keepsToday ? words.wait : chosen.policy.shares ? words.noModel : stays && isPriced ? words.keep : null;
  return capital(frame ? fill(frame, { instruction: instruction(chosen) }) : instruction(chosen));
}

function figures({ at, chosen, against, stays, lost }) {
  const gain = at.gain(chosen.steps) - at.gain(against.steps);
  const saving = [money(gain), fill(gain >= 0 ? words.saved : words.lost, { reference: noun(against) })];
  const total = [money(words.totalSign * at.worth(chosen.steps)), fill(words.total)];
  const caught = [numbers.percent(candidates.recall(chosen.steps[0]), "recall"), fill(words.caught)];
  const work = at.workloads(chosen.steps).slice(1).map((share, step) =>
    [words.hasPeriod ? numbers.count(share * scale) : numbers.percent(share, "flagged_share"), words.workloads[step]]);
  if (!isPriced) return [caught, ...work];
  const kept = lost === null ? ["–", fill(words.keptBreaks)] : [money(Math.max(lost, 0)), fill(words.kept)];
  return stays ? [total, caught, ...work, kept] : [saving, caught, ...work, total, kept];
}

// A per-case rule in numbers: its bar, and the score that a case needs at a few round amounts.
function rule({ at, chosen: { policy }, model }) {
  if (policy.rule !== "per_case") return [];
  const amount = value => numbers.money(value) + (data.numbers.currency ? "" : " points");
  const sentences = words.actions.length
    ? [fill(words.best), ...policy.prices.map((price, action) => price && fill(words.price, { action: words.actions[action], amount: amount(price) }))]
    : [fill(words.bar, { amount: amount(policy.prices[1]) }), policy.costFactor > 1 && fill(words.factor, { factor: numbers.exact(policy.costFactor) })];
  const said = element("p", "", sentences.filter(Boolean).join(" ")), rungs = model.kinds?.rungs ?? [];
  if (!rungs.length) return [said];
  const head = (text, scope) => Object.assign(element("th", scope === "col" ? "head number" : "", text), { scope });
  const header = element("tr", "", head(fill(words.ladder), "row"), ...rungs.map(([text]) => head(text, "col")));
  const lines = words.rungs.map((name, step) => element("tr", "", head(name, "row"),
    ...rungs.map(([, means]) => element("td", "number", candidates.scoreFor(model, policy, at, means, step + 1) ?? "never"))));
  return [said, element("table", "", element("thead", "", header), element("tbody", "", ...lines))];
}

// With several actions, the first threshold moves and the later ones stay where it has not passed them.
function curve({ at, chosen, against, model, cuts }) {
  const height = steps => (isPriced ? scale * (at.gain(steps) - at.gain(against.steps)) : candidates.recall(steps[0]));
  const stepsAt = cut => at.stakes.map((_, step) => (step && cuts && cuts[step].at > cut.at ? cuts[step] : cut).sums);
  const line = model.cuts.filter(cut => cut.always).map(cut => [cut.share, height(stepsAt(cut))]);
  const formatY = isPriced ? numbers.money : numbers.percent, advice = data.candidates.fixed.advice;
  const point = ({ steps }, name) => ({ x: candidates.share(steps[0]), y: height(steps), label: `${name}: ${formatY(height(steps))}` });
  const isNew = advice && JSON.stringify(advice.policy) !== JSON.stringify(chosen.policy);
  const points = [point(chosen, "Best here"), ...(isNew ? [point(advice, "The memo’s policy")] : [])];
  const affordable = model.cuts.find(cut => at.use(cut.sums, cut.load) <= 1);
  const limit = at.stakes.length === 1 && affordable.at ? affordable.share : Infinity;
  const caption = fill(words.up, { reference: noun(against) }) + (chosen.policy.rule === "per_case" ? ". The line is for choosing by score alone." : "");
  part("caption").textContent = caption;
  part("curve").setAttribute("aria-label", `${caption}. ${points.map(each => each.label).join(". ")}.`);
  drawCurve(part("curve"), { line, points, limit, across: fill(words.across), formatX: numbers.percent, formatY });
}

function command() {
  // In some locales, exactly three decimals would have two readings.
  const plain = value => value.toLocaleString("en", { useGrouping: false, maximumSignificantDigits: 15 }).replace(/\.\d{3}$/, "$&0");
  const slots = Object.fromEntries(controls.map(({ key, value, limit, factor }) => [key,
    value === null ? "" : limit === "share" ? `${plain(Math.min(value, 100))}%` : !limit && factor === 100 ? `${plain(value)}%` : plain(limit ? value : value / factor)]));
  // Double quotes suit every shell, unless the text holds a sign that they do not protect.
  const quoted = word => (/^[\w.,:=/+-]+$/.test(word) ? word : /["$`\\!]/.test(word) ? `'${word.replaceAll("'", "'\\''")}'` : `"${word}"`);
  const groups = data.rerun.map(group => group.map(word => fill(word, slots).replaceAll(",capacity=''", "")));
  return groups.filter(group => group.every(Boolean)).flat().map(quoted).join(" ");
}

function show() {
  const moved = controls.filter(control => control.value !== control.stated);
  const given = Object.fromEntries(controls.map(({ key, value, factor }) => [key, value === null ? null : value / factor]));
  const found = candidates.pick(given, !moved.length), { chosen } = found;
  part("decision").textContent = decision(found);
  part("figures").replaceChildren(...(chosen ? figures(found) : []).map(([value, meaning]) =>
    element("div", "", element("p", "value", value), element("p", "meaning", meaning))));
  part("rule").replaceChildren(...(chosen ? rule(found) : []));
  panel.classList.toggle("sliders-empty", !chosen);
  if (chosen) curve(found);
  panel.querySelector("code").textContent = command();
  panel.dataset.policy = JSON.stringify(chosen?.policy ?? null);
  return moved;
}

function showAndRemember() {
  const moved = show().map(control => [control.key, control.value ?? ""]);
  // A sandboxed frame, such as a notebook's, has no address of its own.
  if (location.protocol !== "about:") {
    history.replaceState(null, "", moved.length ? ADDRESS + new URLSearchParams(moved) : location.href.split("#")[0]);
  }
}

function followAddress() {
  const isOurs = location.hash.startsWith(ADDRESS), given = new URLSearchParams(isOurs ? location.hash.slice(ADDRESS.length) : "");
  for (const control of controls) {
    const text = given.get(control.key), value = text === null ? control.stated : text === "" ? null : Number(text);
    set(control, fault(control, value) ? control.stated : value);
  }
  show();
  if (isOurs) panel.scrollIntoView();
}

for (const control of controls) {
  control.typed.addEventListener("input", () => {
    set(control, control.typed.value.trim() ? numbers.read(control.typed.value) : null, control.typed);
    showAndRemember();
  });
  control.range.addEventListener("input", () => {
    set(control, slidTo(control), control.range);
    show();
  });
  control.range.addEventListener("change", showAndRemember);
}
panel.querySelector("button").addEventListener("click", () => {
  for (const control of controls) set(control, control.stated);
  showAndRemember();
});
addEventListener("hashchange", () => location.hash.startsWith(ADDRESS) && followAddress());
addEventListener("resize", show);
part("body").hidden = false;
followAddress();
