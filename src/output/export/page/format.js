// Numbers and names as people read them.

/** @type {[number, string][]} */
const TIME_UNITS = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]];
const NUMBERS = new Intl.NumberFormat("en-US");

/** @param {number} value */
export function count(value) {
    return NUMBERS.format(Math.round(value));
}

/** @param {number} value @param {string} noun */
export function plural(value, noun) {
    return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** @param {number} nanoseconds */
export function duration(nanoseconds) {
    for (const [length, unit] of TIME_UNITS) {
        const value = nanoseconds / length;
        if (value >= 0.9995) return `${value >= 99.95 ? count(value) : value.toPrecision(3)} ${unit}`;
    }
    return nanoseconds ? `${Math.round(nanoseconds)} ns` : "0";
}

/**
 * A moment, with the digits that tell it from one `step` later.
 * @param {number} nanoseconds @param {number} step
 */
export function moment(nanoseconds, step) {
    const digits = Math.min(9, Math.max(0, Math.ceil(9 - Math.log10(Math.max(step, 1)) - 1e-9)));
    return `${(nanoseconds / 1e9).toFixed(digits)} s`;
}

/** @param {number} bytes */
export function size(bytes) {
    const units = ["B", "KiB", "MiB", "GiB", "TiB"];
    const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
    const value = bytes / 1024 ** power;
    return `${!power || value >= 99.95 ? count(value) : value.toPrecision(3)} ${units[power]}`;
}

/** @param {number} value @param {import("data.js").Unit} unit */
export function amount(value, { isTime, isBytes, decimals }) {
    if (decimals) return (value / 10 ** decimals).toLocaleString("en-US", { minimumFractionDigits: decimals });
    return isTime ? duration(value) : isBytes ? size(value) : count(value);
}

/** @param {number} part @param {number} whole */
export function percent(part, whole) {
    const value = whole ? (100 * part) / whole : 0;
    return value > 0 && value < 0.05 ? "<0.1%" : `${value.toFixed(1)}%`;
}

/**
 * Spells out what would be invisible or would reorder its neighbours: control characters and direction marks.
 * @param {string} text
 */
export function visible(text) {
    // eslint-disable-next-line no-control-regex
    return text.replace(/[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, (character) => {
        const code = character.charCodeAt(0);
        if (character === "\n") return "\\n";
        if (code < 0x80) return `\\x${code.toString(16).padStart(2, "0")}`;
        return `\\u${code.toString(16).padStart(4, "0")}`;
    });
}

/**
 * A C++ or Rust name with its template arguments folded away.
 * @param {string} name
 */
export function shorten(name) {
    let result = "";
    let depth = 0;
    for (const token of name.split(/(operator ?(?:<=>|<<=?|>>=?|->|[<>]=?)|->|[<>])/)) {
        // Rust's "<Type as Trait>::method" opens with the part that matters.
        if (token === "<" && (depth || /(?:[\w)\]]|operator\W+)$/.test(result))) result += depth++ ? "" : "<…>";
        else if (token === ">" && depth) depth--;
        else if (!depth) result += token;
    }
    return depth ? name : result;
}

/** @param {string} path */
export function baseName(path) {
    return path.slice(path.lastIndexOf("/") + 1);
}
