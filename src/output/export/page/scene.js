// Derives from the state what every view draws. Each part is kept until what it depends on changes.

import { Palette } from "palette.js";
import { Tally } from "tally.js";

/** @typedef {import("data.js").Profile} Profile */
/** @typedef {import("state.js").State} State */

/**
 * @typedef {object} Scene
 * @property {Profile} profile
 * @property {State} state
 * @property {Palette} palette
 * @property {Tally} tally
 * @property {Uint8Array | null} matches by function, while there is a search
 * @property {Uint8Array | null} marks by node: its stack holds a match, or without a search the chosen function
 */

/** @template Value */
class Memo {
    constructor() {
        /** @type {{key: string, value: Value} | null} */
        this.last = null;
    }

    /** @param {unknown[]} inputs @param {() => Value} make */
    get(inputs, make) {
        const key = JSON.stringify(inputs);
        if (!this.last || this.last.key !== key) this.last = { key, value: make() };
        return this.last.value;
    }
}

/** Plain text in either case, since names are full of ( * [ +; a regular expression goes between slashes. */
function matcherFor(/** @type {string} */ search) {
    try {
        const pattern = /^\/.+\/$/.test(search) ? new RegExp(search.slice(1, -1)) : null;
        if (pattern) return (/** @type {string} */ name) => pattern.test(name);
    } catch (problem) {
        if (!(problem instanceof SyntaxError)) throw problem;
    }
    const text = search.toLowerCase();
    return (/** @type {string} */ name) => name.toLowerCase().includes(text);
}

/** @param {Profile} profile @param {string} search */
function findMatches({ functions }, search) {
    const matches = matcherFor(search);
    return Uint8Array.from(functions, ({ name, kind }) => Number(kind !== "thread" && matches(name)));
}

/** @param {Profile} profile @param {(func: number) => boolean} isMarked */
function markStacks({ nodes }, isMarked) {
    const marks = new Uint8Array(nodes.func.length);
    for (let node = 0; node < marks.length; node++) {
        if (!isMarked(nodes.func[node])) continue;
        marks.fill(1, node, nodes.end[node]);
        node = nodes.end[node] - 1;
    }
    return marks;
}

export class SceneMaker {
    /** @param {Profile} profile */
    constructor(profile) {
        this.profile = profile;
        /** @type {Memo<Palette>} */
        this.palette = new Memo();
        /** @type {Memo<Tally>} */
        this.tally = new Memo();
        /** @type {Memo<Uint8Array | null>} */
        this.matches = new Memo();
        /** @type {Memo<Uint8Array | null>} */
        this.marks = new Memo();
    }

    /**
     * Applies the theme too, as the palette is read from the style sheet.
     * @param {State} state @returns {Scene}
     */
    make(state) {
        const { profile } = this;
        const { range, search, chosen } = state;
        const theme = state.theme || (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
        document.documentElement.dataset.theme = theme;
        const metric = profile.metrics.find(({ id }) => id === state.metric) || profile.metrics[0];
        const matches = this.matches.get([search], () => (search ? findMatches(profile, search) : null));
        const isMarked = (/** @type {number} */ func) => (matches ? matches[func] === 1 : func === chosen);
        const hasMarks = matches || chosen >= 0;
        const folds = metric.series.isWall && !state.idle && !state.lanes.length;
        const lanes = folds ? profile.lanes.filter((thread) => !profile.threads[thread].isIdle) : state.lanes;
        return {
            profile,
            state,
            palette: this.palette.get([theme], () => new Palette()),
            tally: this.tally.get([metric.id, range, lanes], () => new Tally(profile, metric, range, lanes)),
            matches,
            marks: this.marks.get([search || chosen], () => (hasMarks ? markStacks(profile, isMarked) : null)),
        };
    }
}
