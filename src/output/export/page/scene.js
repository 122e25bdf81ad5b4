// Derives from the state what every view draws. Each part is kept until what it depends on changes.

import { Palette } from "palette.js";
import { find } from "search.js";
import { Tally } from "tally.js";

/** @typedef {import("data.js").Profile} Profile */
/** @typedef {import("state.js").State} State */

/**
 * @typedef {object} Scene
 * @property {Profile} profile
 * @property {State} state
 * @property {Palette} palette
 * @property {Tally} tally
 * @property {import("search.js").Found | null} found while there is a search
 * @property {Uint8Array | null} matches by function, unless the search is bad or finds threads alone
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
        /** @type {Memo<import("search.js").Found | null>} */
        this.found = new Memo();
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
        const found = this.found.get([search], () => (search ? find(profile, search) : null));
        const matches = found && !found.problem && (found.inCode || !found.lanes.size) ? found.matches : null;
        const isMarked = (/** @type {number} */ func) =>
            matches ? matches[func] === 1 && profile.functions[func].kind !== "thread" : func === chosen;
        const hasMarks = matches || chosen >= 0;
        const folds = metric.series.isWall && !state.idle && !state.lanes.length;
        const lanes = folds ? profile.lanes.filter((thread) => !profile.threads[thread].isIdle) : state.lanes;
        return {
            profile,
            state,
            palette: this.palette.get([theme], () => new Palette()),
            tally: this.tally.get([metric.id, range, lanes], () => new Tally(profile, metric, range, lanes)),
            found,
            matches,
            marks: this.marks.get([matches ? search : chosen], () => (hasMarks ? markStacks(profile, isMarked) : null)),
        };
    }
}
