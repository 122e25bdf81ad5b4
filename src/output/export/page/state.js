// Everything that the reader has chosen. It lives in the URL's fragment, so a link or a reload shows the same view.

/** @typedef {[start: number, end: number]} Span nanoseconds from the start of the recording */

/**
 * @typedef {object} State
 * @property {string} metric
 * @property {Span | null} range what the flame graph and the tables count
 * @property {Span | null} view what the timeline shows
 * @property {number[]} lanes the chosen threads; none means all
 * @property {number[]} zoom the flame graph's keys from its root to the box that fills it
 * @property {number[]} leaves the same when inverted; either way up, the graph keeps to the other way's zoom
 * @property {boolean} inverted
 * @property {boolean} merged threads of different names share one flame
 * @property {boolean} idle wall time also counts the threads that only wait for work
 * @property {string} search
 * @property {number} chosen a function, or -1
 * @property {string} sort a column, after "-" when reversed
 * @property {string} tab
 * @property {string} theme "light", "dark", or "" for the system's
 */

/** @param {string} text */
function parseNumbers(text) {
    return text.split(",").filter((part) => /^\d+$/.test(part)).map(Number);
}

/** @param {string} text @returns {Span | null} */
function parseSpan(text) {
    const [start, end] = parseNumbers(text);
    return start < end ? [start, end] : null;
}

/** @type {{[Key in keyof State]: (text: string) => State[Key]}} */
const PARSERS = {
    metric: String,
    range: parseSpan,
    view: parseSpan,
    lanes: parseNumbers,
    zoom: parseNumbers,
    leaves: parseNumbers,
    inverted: (text) => text === "true",
    merged: (text) => text === "true",
    idle: (text) => text === "true",
    search: String,
    chosen: (text) => (/^\d+$/.test(text) ? Number(text) : -1),
    sort: String,
    tab: String,
    theme: String,
};
const KEYS = /** @type {(keyof State)[]} */ (Object.keys(PARSERS));

export class Store {
    /**
     * @param {State} initial
     * @param {(state: State) => State} check drops what an edited or foreign URL names and the recording lacks
     * @param {() => void} render
     */
    constructor(initial, check, render) {
        this.initial = initial;
        this.check = check;
        this.render = render;
        this.state = this.fromUrl();
        this.frame = 0;
        window.addEventListener("hashchange", () => {
            this.state = this.fromUrl();
            render();
        });
    }

    fromUrl() {
        const state = { ...this.initial };
        const given = new URLSearchParams(location.hash.slice(1));
        for (const key of KEYS) {
            const text = given.get(key);
            if (text !== null) Object.assign(state, { [key]: PARSERS[key](text) });
        }
        return this.check(state);
    }

    toUrl() {
        const changed = KEYS.filter((key) => String(this.state[key]) !== String(this.initial[key]));
        const values = new URLSearchParams(changed.map((key) => [key, String(this.state[key])]));
        return `#${values.toString().replace(/%2C/g, ",")}`;
    }

    /** @param {Partial<State>} change */
    differs(change) {
        return KEYS.some((key) => key in change && String(change[key]) !== String(this.state[key]));
    }

    /**
     * A step of a gesture, drawn at the next frame and kept out of the history.
     * @param {Partial<State>} change
     */
    preview(change) {
        this.state = this.check({ ...this.state, ...change });
        cancelAnimationFrame(this.frame);
        this.frame = requestAnimationFrame(this.render);
    }

    /**
     * A step that the browser's Back button undoes.
     * @param {Partial<State>} change
     */
    set(change) {
        this.commit(change, (url) => history.pushState(null, "", url));
    }

    /**
     * A step too small for the history, such as one letter of a search.
     * @param {Partial<State>} change
     */
    adjust(change) {
        this.commit(change, (url) => history.replaceState(null, "", url));
    }

    /** @param {Partial<State>} change @param {(url: string) => void} remember */
    commit(change, remember) {
        this.state = this.check({ ...this.state, ...change });
        cancelAnimationFrame(this.frame);
        this.render();
        const url = this.toUrl();
        try {
            if (url !== (location.hash || "#")) remember(url);
        } catch (refusal) {
            // A sandboxed frame has no history, and Safari limits its rate; the view is right all the same.
            if (!(refusal instanceof DOMException)) throw refusal;
        }
    }
}
