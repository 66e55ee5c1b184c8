// Numbers as page one prints them. `rules` comes from Numbers.rules, and a test holds the two together.
function numberFormats(rules) {
  const clean = (value, noise = 1e-11) => (Math.abs(value) < noise ? 0 : Number(value.toPrecision(12)));
  const placesFor = (value, digits) => digits - 1 - Number(value.toExponential().split("e")[1]);
  const shifted = (value, places) => Number((value * 10 ** places).toPrecision(14));

  function halfEven(value, places) {
    const scaled = shifted(value, places);
    const whole = Math.abs(scaled % 1) === 0.5 ? 2 * Math.round(scaled / 2) : Math.round(scaled);
    return shifted(whole, -places);
  }

  // Whether a figure would be printed on the other side of a limit on its own measure.
  function crosses(given, printed, measure) {
    const meets = ([limit, isFloor], value) => (isFloor ? value >= limit : value <= limit);
    return rules.limits.some(each => [null, measure].includes(each[2]) && meets(each, printed) !== meets(each, given));
  }

  // A stated value is never rounded, and no figure is rounded to the other side of a limit.
  function rounded(given, places, measure) {
    const stated = rules.stated.find(each => Math.abs(each - given) <= 1e-8 * Math.abs(each));
    if (stated !== undefined) return stated;
    let result = halfEven(given, places);
    while (places < 12 && crosses(given, result, measure)) {
      result = halfEven(given, ++places);
    }
    return result;
  }

  function exact(value) {
    const plain = Math.abs(value).toLocaleString("en", { useGrouping: false, maximumSignificantDigits: 17 });
    let [whole, fraction] = plain.split(".");
    const groups = [];
    for (let size = rules.grouping[0]; whole.length > size; size = rules.grouping[1]) {
      groups.unshift(whole.slice(-size));
      whole = whole.slice(0, -size);
    }
    return (value < 0 ? "−" : "") + [whole, ...groups].join(rules.group) + (fraction ? rules.decimal + fraction : "");
  }

  function count(given) {
    const value = clean(given, 1e-6), size = Math.abs(value);
    return exact(halfEven(value, size >= 10 ? 0 : placesFor(value, size >= 1 ? 2 : 1)));
  }

  function percent(given, measure) {
    const value = clean(given);
    const isPast = bound => !rules.stated.includes(value) && !crosses(value, bound, measure);
    if (value > 0 && value < 1e-6 && isPast(1e-6)) return rules.percent.join(`<${exact(0.0001)}`);
    if (value > 0.9999 && value < 1 && isPast(0.9999)) {
      return rules.percent.join(1 - value < 1e-9 ? "100" : `>${exact(99.99)}`);
    }
    let places = 2;
    if (value !== 0 && Math.abs(value) < 0.1) places = placesFor(value, 2);
    else if (value > 0.99 && value < 1) places = placesFor(clean(1 - value), 1);
    return rules.percent.join(exact(shifted(rounded(value, places, measure), 2)));
  }

  function money(given) {
    const value = clean(given, 1e-6), places = placesFor(value, 3);
    const amount = rounded(value, rules.hasCents && Math.abs(value) < 100 ? Math.max(places, 2) : places);
    const [size, unit] = rules.largeUnits.find(([least]) => Math.abs(amount) >= least) ?? [1, ""];
    let digits = exact(clean(Math.abs(amount) / size));
    if (rules.currency && !unit && digits.split(rules.decimal)[1]?.length === 1) digits += "0";
    return (amount < 0 ? "−" : "") + (rules.currency ?? ["", ""]).join(digits + unit);
  }

  // What a reader typed, in the memo's locale. A mark counts as a thousands mark only where one belongs.
  function read(typed) {
    let text = typed.replace(/[\s%×\p{Sc}]/gu, "").replace("−", "-");
    const mark = `[${rules.group}]`;
    if (new RegExp(`^-?[1-9]\\d{0,2}(${mark}\\d{2,3})*${mark}\\d{3}(?!\\d)`).test(text)) {
      text = text.replaceAll(rules.group, "");
    }
    text = text.replace(rules.decimal, ".");
    return /^-?(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : NaN;
  }

  return { clean, exact, count, percent, money, read };
}
