// Picks a policy for any figures, among candidates that were fitted when the memo was written.
// "Sums" are flat lists: the measures of the negatives and then those of the positives, per case.
// A policy is counted by its `steps`: the sums that get each action after the first, or a later one.
function picker(data) {
  const size = data.total.length, half = size / 2, actions = data.capacities.length;
  const SLACK = 1 + 3e-6, ROUNDING_ROOM = 0.01, IDLE = 1 / 3;
  const dot = (first, second) => first.reduce((sum, each, at) => sum + each * second[at], 0);
  const times = (sums, factor) => sums.map(each => each * factor);
  const mix = (first, second, part) => first.map((each, at) => each + part * (second[at] - each));
  const minus = (first, second) => first.map((each, at) => each - second[at]);
  const share = sums => sums[0] + sums[half];
  const rows = flat => Array.from({ length: flat.length / size }, (_, at) => flat.slice(at * size, (at + 1) * size));
  const range = length => Array.from({ length }, (_, at) => at);
  const bestOf = (items, worth) => items.reduce((best, each) => (worth(each) > worth(best) ? each : best));
  const nothing = times(data.total, 0);

  // Sums at a share, on a straight line between the two nearest that are known. `shares` rise.
  function between(shares, sums, wanted) {
    const next = Math.max(shares.findIndex(each => each >= wanted - 1e-12), 1);
    const width = shares[next] - shares[next - 1];
    return mix(sums[next - 1], sums[next], width > 0 ? (wanted - shares[next - 1]) / width : 0);
  }

  const models = data.models.map(model => {
    const counted = rows(model.counted), shares = counted.map(share), refused = new Set(model.refused);
    counted[0] = data.total;
    const known = rows(model.expected), always = new Map(model.always.map((at, place) => [at, known[place]]));
    const [knownShares, knownSums] = [model.always.map(at => shares[at]).reverse(), [...known].reverse()];
    const cuts = counted.map((sums, at) => ({
      at, sums, share: shares[at], load: model.loads?.[at] ?? shares[at], digits: model.digits[at] / 2,
      always: always.has(at), allowed: !refused.has(at),
      expected: always.get(at) ?? between(knownShares, knownSums, Math.min(shares[at], knownShares.at(-1))),
    }));
    const kinds = model.kinds && rows(model.kinds.counted).map((sums, at) => ({
      sums, weight: share(sums), chance: model.kinds.chances[at],
      means: range(half).map(measure => (sums[measure] + sums[half + measure]) / share(sums)),
    }));
    return { ...model, cuts, cases: kinds };
  });

  function evaluate(tree, figures) {
    if (!Array.isArray(tree)) return typeof tree === "string" ? figures[tree] : tree;
    const [kind, ...parts] = tree;
    if (kind !== "chain") return Math[kind](...parts.map(each => evaluate(each, figures)));
    return parts.slice(1).reduce((left, [sign, part]) => {
      const right = evaluate(part, figures);
      return sign === "+" ? left + right : sign === "-" ? left - right : sign === "*" ? left * right : left / right;
    }, evaluate(parts[0], figures));
  }

  function meetsConstraints(sums) {
    const [fp, tp, tn, fn] = [sums[0], sums[half], data.total[0] - sums[0], data.total[half] - sums[half]];
    const errors = { min_recall: [fn, tp], min_precision: [fp, tp], max_false_alarm_rate: [fp, tn], max_bad_rate: [fn, tn] };
    return Object.entries(data.constraints).every(([name, limit]) => {
      const [wrong, right] = errors[name];
      return wrong <= (name.startsWith("min_") ? 1 - limit : limit) * (wrong + right) + 1e-9;
    });
  }

  // The payoffs and the limits at one position of the panel.
  function position(given) {
    const figures = { ...data.stated, ...given };
    const rooms = data.capacities.map(key => figures[key] ?? Infinity);
    // Without costs, the aim is the least work that meets the constraints, or else the most catches.
    const aim = data.leastWork && rooms[1] === Infinity && Object.keys(data.constraints).length ? [-1, 0] : [-1e-6, 1];
    const cells = (data.cells ?? [[0, 0], aim]).map(row => row.map(tree => evaluate(tree, figures)));
    const stakes = cells.slice(1).map((row, step) => minus(row, cells[step]));
    const byClass = row => [0, half].map(from => dot(row.slice(from, from + half), data.total.slice(from)));
    const errors = byClass(minus(cells.at(-1), cells[0])), sizes = errors.map(Math.abs);
    const leanings = stakes.map(row => byClass(row)[1] / data.total[half] - byClass(row)[0] / data.total[0]);
    const price = data.spend?.map(tree => evaluate(tree, figures));
    const cost = sums => (price ? dot([...price, ...price], sums) : 0), budget = figures.budget ?? Infinity;
    const gain = steps => stakes.reduce((sum, row, step) => sum + dot(row, steps[step]), 0);
    const workloads = steps => [1, ...steps.map(share)].map((each, at) => each - (steps[at] ? share(steps[at]) : 0));
    return {
      cells, stakes, rooms, price, cost, budget, gain, workloads,
      headroom: Math.min(...sizes) || Math.max(...sizes),
      worth: steps => dot(cells[0], data.total) + gain(steps),
      // How much of the tightest limit a flag-or-not policy uses.
      use: (sums, load) => Math.max(load / rooms[1], cost(sums) / budget),
      isSound: cells.flat().every(Number.isFinite) && sizes.some(Boolean)
        && (data.mayLose || (errors[0] <= 0 && errors[1] >= 0 && leanings.every(each => each >= -1e-9))),
    };
  }

  const fits = (option, at) => option.allowed !== false && (actions > 2
    ? at.workloads(option.steps).every((each, action) => each <= at.rooms[action] * SLACK)
    : at.use(option.steps[0], option.load ?? share(option.steps[0])) <= SLACK);

  function byLot(shares) {
    const sole = shares.indexOf(1), rule = sole < 0 ? "random" : sole ? "all" : "none";
    const steps = range(actions - 1).map(step => times(data.total, shares.slice(step + 1).reduce((a, b) => a + b)));
    return { steps, expected: steps, policy: { rule, column: null, shares } };
  }

  function withoutModel(at, lots) {
    if (actions === 2) {
      const most = Math.min(lots[1], 1 / at.use(data.total, 1));
      const portion = at.gain([data.total]) > 0 ? most : lots[0];
      return lots[0] > most ? null : byLot([1 - portion, portion]);
    }
    const shares = at.cells.map(() => 0), worths = at.cells.map(row => dot(row, data.total));
    let left = 1;
    for (const action of range(actions).sort((a, b) => worths[b] - worths[a])) left -= shares[action] = Math.min(left, at.rooms[action]);
    return byLot(shares);
  }

  function atCuts(model, cuts, portion = 1) {
    const last = model.cuts.length - 1, starts = [0, ...cuts.map(cut => cut.at), last];
    const used = range(actions).filter(action => starts[action] < starts[action + 1]);
    if (used.length === 1) return byLot(range(actions).map(action => (action === used[0] ? portion : action ? 0 : 1 - portion)));
    const rule = actions > 2 ? "bands" : portion < 1 ? "random" : "threshold";
    const policy = { rule, column: model.column, cutoffs: cuts.map(cut => model.cutoffs[cut.at]), ...(portion < 1 && { portion }) };
    const [steps, expected] = ["sums", "expected"].map(key => cuts.map(cut => times(cut[key], portion)));
    return { model, cuts, used, steps, expected, policy };
  }

  function bestThreshold(model, at) {
    const use = cut => at.use(cut.sums, cut.load), within = model.cuts.filter(cut => use(cut) <= SLACK);
    const options = within.filter(cut => cut.always && cut.allowed).map(cut => [cut, 1]);
    const fullest = within[0], next = model.cuts[fullest.at - 1];
    if (next) {
      const nearlyFull = within.filter(cut => cut.allowed && cut.share >= (1 - ROUNDING_ROOM) * fullest.share);
      if (nearlyFull.length) options.unshift([bestOf(nearlyFull, cut => -Math.ceil(cut.digits)), 1]);
      // Where tied scores would leave much of the capacity idle, the rest is filled by lot.
      const portion = 1 / use(next);
      if (fullest.load / at.rooms[1] < 1 - IDLE && next.load > at.rooms[1] && meetsConstraints(times(next.sums, portion))) {
        options.unshift([next, portion]);
      }
    }
    const worth = ([cut, portion]) => portion * at.gain([cut.expected]) - data.prices.digit * at.headroom * cut.digits;
    const [cut, portion] = options.length ? bestOf(options.reverse(), worth) : [];
    return cut && atCuts(model, [cut], portion);
  }

  // The best start of each action, given the start of the next and the room between them.
  function bestBands(model, at) {
    const cuts = model.cuts.filter(cut => cut.always || at.rooms.some(Number.isFinite));
    let best = cuts.map(() => 0);
    const earlier = at.stakes.map((row, step) => {
      const own = cuts.map((cut, place) => best[place] + dot(row, cut.expected) - data.prices.digit * at.headroom * cut.digits);
      const rivals = [], starts = cuts.map((end, place) => {
        while (rivals.length && own[rivals.at(-1)] <= own[place]) rivals.pop();
        rivals.push(place);
        while (cuts[rivals[0]].share - end.share > at.rooms[step + 1] * SLACK) rivals.shift();
        return rivals[0];
      });
      best = starts.map(start => own[start]);
      return starts;
    });
    let following = cuts.length - 1;
    const chosen = earlier.reverse().map(starts => {
      if (cuts[starts[following]].share > cuts[following].share) following = starts[following];
      return cuts[following];
    });
    return atCuts(model, chosen.reverse());
  }

  // What each action is expected to be worth for one case, with the cost of acting counted `factor` times.
  function values(chance, means, at, factor) {
    const extra = at.price ? (factor - 1) * dot(at.price, means) : 0;
    return at.cells.map((row, action) =>
      (1 - chance) * dot(means, row) + chance * dot(means, row.slice(half)) - (action ? extra : 0));
  }

  function bestAction(worths, prices) {
    return bestOf(range(actions), action => worths[action] - prices[action]);
  }

  // An action with a capacity goes to the cases for which it adds most. Its price is what the last one adds.
  function perCaseAt(model, at, costFactor) {
    const kinds = model.cases, worths = kinds.map(kind => values(kind.chance, kind.means, at, costFactor));
    const limited = range(actions).filter(action => action && (actions === 2 || at.rooms[action] < 1));
    const prices = at.cells.map(() => 0), taken = new Map();
    for (let round = 0; round < (limited.length > 1 ? 12 : 1); round++) {
      for (const action of limited) {
        const adds = worths.map(own => own[action] - Math.max(...own.map((each, rival) => (rival === action ? -Infinity : each - prices[rival]))));
        let sums = nothing, room = at.rooms[action], earned = 0, end = null;
        const parts = [], order = range(kinds.length).sort((a, b) => adds[b] - adds[a]);
        for (let place = 0; place <= order.length; place++) {
          if ((actions > 2 || meetsConstraints(sums)) && (!end || earned > end.earned)) end = { place, earned };
          const kind = order[place];
          if (place === order.length || room <= 0) break;
          const part = Math.min(1, room / kinds[kind].weight);
          parts.push([kind, part]);
          room = part < 1 ? 0 : room - kinds[kind].weight;
          earned += part * kinds[kind].weight * adds[kind];
          if (actions === 2) sums = sums.map((each, measure) => each + part * kinds[kind].sums[measure]);
        }
        if (!end) return null;
        const [inside, outside] = [end.place - 1, end.place].map(place => adds[order[place]]);
        const part = parts[end.place - 1]?.[1] ?? 1, before = adds[order[end.place - 2]] ?? inside;
        const bar = (inside + before + part * ((outside ?? inside) - before)) / 2;
        prices[action] = part === 1 && !(inside <= 0) && !(outside > 0) ? 0 : Number((inside === undefined ? outside * 1.1 : bar).toPrecision(4));
        taken.set(action, new Map(parts.slice(0, end.place)));
      }
    }
    const steps = range(actions - 1).map(() => [...nothing]), free = prices.map((_, action) => (taken.has(action) ? Infinity : 0));
    kinds.forEach((kind, place) => {
      let left = 1;
      const give = (action, part) => {
        left -= part;
        for (let step = 0; step < action; step++) kind.sums.forEach((each, measure) => (steps[step][measure] += part * each));
      };
      for (const [action, parts] of taken) give(action, Math.min(left, parts.get(place) ?? 0));
      give(bestAction(worths[place], free), left);
    });
    return { model, steps, policy: { rule: "per_case", column: model.column, prices, costFactor } };
  }

  function bestPerCase(model, at) {
    const affordable = rule => !rule || at.cost(rule.steps[0]) <= at.budget;
    const plain = perCaseAt(model, at, 1);
    if (affordable(plain)) return plain;
    let [low, high] = [1, 1000];
    while (high / low > 1.001) {
      const middle = Math.sqrt(low * high);
      affordable(perCaseAt(model, at, middle)) ? (high = middle) : (low = middle);
    }
    const rule = perCaseAt(model, at, Number(high.toPrecision(4)));
    return high < 1000 ? rule : null;
  }

  function tuned(model, at) {
    const byScore = actions > 2 ? bestBands(model, at) : bestThreshold(model, at);
    const byCase = model.cases && data.cells && byScore && bestPerCase(model, at);
    const pays = byCase && at.gain(byCase.steps) > at.gain(byScore.steps) + data.prices.perCase * at.headroom;
    return pays ? { ...byCase, cuts: byScore.cuts } : byScore;
  }

  // As on page one: today's policy, else today's process, else 0.5 within the limits, else no model.
  function reference(option, at, noModel) {
    const { current, baseline, default: usual } = data.fixed, flagged = share(option.steps[0]);
    const workload = flagged > 1e-9 && flagged < 1 - 1e-9 ? flagged : at.rooms[1];
    if (current || !data.ranking) return current ?? baseline ?? (usual && fits(usual, at) ? usual : noModel);
    if (workload === Infinity) return usual && fits(usual, at) ? usual : noModel;
    const sums = between(data.ranking[0], rows(data.ranking[1]), Math.min(workload, 1));
    return { steps: [sums], allowed: meetsConstraints(sums), policy: { rule: "baseline", column: null } };
  }

  const same = (first, second) => JSON.stringify(first.policy) === JSON.stringify(second.policy);

  // Whether the fitted curve expects the first to earn more, whatever the outcomes happened to be.
  function curveLeads(option, rival, at) {
    const cuts = rival.policy.column === option.policy.column && rival.policy.cutoffs?.map(cutoff => option.model.cuts[option.model.cutoffs.indexOf(cutoff)]);
    const expected = rival.expected ?? (cuts && cuts.every(Boolean) && cuts.map(cut => cut.expected));
    return option.expected && expected && at.gain(option.expected) - at.gain(expected) > data.prices.lead * at.headroom;
  }

  function pick(figures, isStated) {
    const at = position(figures), advice = data.fixed.advice;
    if (!at.isSound) return { at };
    const options = models.map(model => tuned(model, at)).filter(Boolean);
    const noModel = data.lots && withoutModel(at, data.lots);
    if (!options.length && !noModel) return { at };
    const best = options.length ? bestOf(options, each => at.gain(each.steps)) : noModel;
    const beats = (option, rival) => at.gain(option.steps) > at.gain(rival.steps) + 1e-6 * at.headroom;
    let chosen = best;
    if (data.cells && noModel && !(data.isRanked && (beats(best, noModel) || (best.model && curveLeads(best, noModel, at))))) chosen = noModel;
    let against = reference(chosen, at, noModel ?? withoutModel(at, [0, 1]));
    const isToday = against === data.fixed.current || against.policy.rule === "baseline";
    const mayStay = data.cells && fits(against, at) && (data.isRanked || (isToday && data.keepsToday));
    if (mayStay && !beats(chosen, against) && !(chosen.model && (against === data.fixed.default || curveLeads(chosen, against, at)))) chosen = against;
    // Page one judged the memo's policy on cases that it was not tuned on, and the panel repeats that.
    if (advice && (isStated || same(chosen, advice))) chosen = { ...(same(chosen, advice) && chosen), ...advice };
    if (isStated) against = data.fixed.reference;
    const model = models.find(each => each.column === chosen.policy.column) ?? best.model ?? models[0];
    const stays = same(chosen, against), lost = advice && fits(advice, at) ? at.gain(chosen.steps) - at.gain(advice.steps) : null;
    return { at, chosen, against, stays, model, cuts: best.model === model ? best.cuts : null, lost: isStated ? 0 : lost };
  }

  // For a case with these amounts, the first of the curve's steps at which it gets this action.
  function scoreFor(model, policy, at, means, action) {
    return model.kinds.steps.find(([, chance]) => bestAction(values(chance, means, at, policy.costFactor), policy.prices) === action)?.[0];
  }

  return { pick, scoreFor, share, recall: sums => sums[half] / data.total[half] };
}
