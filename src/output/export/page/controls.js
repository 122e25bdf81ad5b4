// The buttons, the search box and the keys that work anywhere on the page.

import { button, byId, clamp, dispatchKey, element } from "dom.js";
import { duration, moment, percent, plural } from "format.js";

/** @typedef {import("scene.js").Scene} Scene */
/** @typedef {import("state.js").State} State */

export const TABS = ["functions", "lines", "missing", "recording"];

/**
 * Each way to narrow the view, undone; Escape tries them in this order.
 * @type {Partial<State>[]}
 */
const WIDENINGS = [{ search: "" }, { zoom: [], chosen: -1 }, { range: null, lanes: [] }, { view: null }];

export class Controls {
    /** @param {import("state.js").Store} store @param {import("data.js").Profile} profile */
    constructor(store, profile) {
        this.store = store;
        this.profile = profile;
        this.search = /** @type {HTMLInputElement} */ (byId("search"));
        this.help = /** @type {HTMLDialogElement} */ (byId("help"));
        this.metrics = profile.metrics.map(({ id, label, series }) =>
            Object.assign(button("", () => store.set({ metric: id }), label), { title: series.name }));
        byId("metrics").append(...this.metrics);
        this.keys = this.listKeys();

        const keysOfButtons = { trigger: "r", warning: "3", theme: "t", "show-help": "?", "zoom-to-range": "z",
            "show-all": "0", inverted: "i", merged: "g", idle: "x" };
        for (const [id, key] of Object.entries(keysOfButtons)) byId(id).addEventListener("click", this.keys[key]);
        for (const tab of TABS) byId(`tab-${tab}`).addEventListener("click", () => store.set({ tab }));
        document.addEventListener("keydown", (event) => {
            if (event.target !== this.search && !this.help.open) dispatchKey(event, this.keys);
        });
        this.help.addEventListener("click", () => this.help.close());
        this.search.addEventListener("input", () => store.adjust({ search: this.search.value }));
        this.search.addEventListener("keydown", (event) => dispatchKey(event, {
            Enter: () => byId("flame").focus(),
            Escape: () => {
                store.set({ search: "" });
                this.search.blur();
            },
        }));
        this.makeDividerDraggable();
    }

    /** @returns {Record<string, () => void>} */
    listKeys() {
        const { store, profile: { metrics } } = this;
        const { metric, range, view, lanes, tab: firstTab } = store.initial;
        const position = () => metrics.findIndex(({ id }) => id === store.state.metric);
        const showTab = (/** @type {string} */ tab) => {
            store.set({ tab });
            byId(tab === "functions" ? tab : `tab-${tab}`).focus();
        };
        return {
            "/": () => this.search.focus(),
            "?": () => this.help.showModal(),
            m: () => store.set({ metric: metrics[(position() + 1) % metrics.length].id }),
            i: () => store.set({ inverted: !store.state.inverted, zoom: [] }),
            g: () => store.set({ merged: !store.state.merged, zoom: [] }),
            x: () => store.set({ idle: !store.state.idle, zoom: [] }),
            t: () => store.set({ theme: document.documentElement.dataset.theme === "dark" ? "light" : "dark" }),
            l: () => byId("timeline").focus(),
            f: () => byId("flame").focus(),
            z: () => store.set({ view: store.state.range || store.state.view }),
            r: () => store.set({ metric, range, view, lanes, tab: firstTab, zoom: [] }),
            0: () => store.set(Object.assign({}, ...WIDENINGS)),
            Escape: () => store.set(WIDENINGS.find((change) => store.differs(change)) || {}),
            ...Object.fromEntries(TABS.map((tab, index) => [index + 1, () => showTab(tab)])),
        };
    }

    makeDividerDraggable() {
        const divider = byId("divider");
        const section = byId("tables-section");
        divider.addEventListener("pointerdown", (event) => divider.setPointerCapture(event.pointerId));
        divider.addEventListener("pointermove", (event) => {
            if (!divider.hasPointerCapture(event.pointerId)) return;
            const height = section.getBoundingClientRect().bottom - event.clientY - 4;
            section.style.height = `${clamp(height, 0, 0.7 * window.innerHeight)}px`;
        });
    }

    /** @param {Scene} scene */
    update(scene) {
        const { state, tally, marks } = scene;
        this.metrics.forEach((choice, index) =>
            choice.setAttribute("aria-pressed", String(this.profile.metrics[index] === tally.metric)));
        byId("inverted").setAttribute("aria-pressed", String(state.inverted));
        byId("merged").setAttribute("aria-pressed", String(state.merged));
        const idle = this.profile.lanes.filter((thread) => this.profile.threads[thread].isIdle).length;
        byId("idle").hidden = !idle || !tally.metric.series.isWall || state.lanes.length > 0;
        byId("idle").textContent = `Show ${plural(idle, "idle thread")}`;
        byId("idle").setAttribute("aria-pressed", String(state.idle));
        for (const tab of TABS) {
            byId(`tab-${tab}`).setAttribute("aria-selected", String(tab === state.tab));
            byId(`panel-${tab}`).hidden = tab !== state.tab;
        }
        if (this.search.value !== state.search) this.search.value = state.search;
        const [matched] = state.search && marks ? tally.sumBy((node) => marks[node] - 1) : [];
        byId("matched").textContent = matched ? `${percent(matched.total, tally.sum)} match` : "no match";
        byId("matched").hidden = !state.search;
        this.describeSelection(state);
    }

    /** @param {State} state */
    describeSelection({ range, view, lanes }) {
        const parts = [];
        if (range) {
            const [start, end] = range.map((time) => moment(time, (range[1] - range[0]) / 10));
            parts.push(element("b", "", duration(range[1] - range[0])), ` from ${start} to ${end}`);
        }
        const threads = lanes.length === 1 ? this.profile.threads[lanes[0]].name : plural(lanes.length, "thread");
        if (lanes.length) parts.push(range ? " in " : "Only ", element("b", "", threads));
        byId("selection").replaceChildren(...(parts.length ? parts : ["Drag over a range to narrow everything below"]));
        byId("zoom-to-range").hidden = !range || String(range) === String(view);
        byId("show-all").hidden = !range && !view && !lanes.length;
    }
}
