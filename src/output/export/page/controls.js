// The buttons, the search box and the keys that work anywhere on the page.

import { button, byId, dispatchKey, element } from "dom.js";
import { reportFlags } from "flags.js";
import { duration, moment, plural } from "format.js";
import { focusRow } from "grid.js";
import { describeThreads } from "rows.js";
import { describeFound } from "search.js";

/** @typedef {import("scene.js").Scene} Scene */
/** @typedef {import("state.js").State} State */

const LEAST_FLAME = 60;
export const TABS = ["functions", "lines", "missing", "recording"];

/**
 * Each way to narrow the view, undone; Escape tries them in this order.
 * @type {Partial<State>[]}
 */
const WIDENINGS = [{ search: "" }, { zoom: [], leaves: [], chosen: -1 }, { range: null, lanes: [] }, { view: null }];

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
        this.flags = "";
        /**
         * The address while a search is being typed, so that all its letters are one step for Back.
         * @type {string | null}
         */
        this.typedAt = null;

        const keysOfButtons = { trigger: "r", warning: "3", theme: "t", "show-help": "?", "zoom-to-range": "z",
            "show-all": "0", "copy-flags": "c", inverted: "i", merged: "g", idle: "x" };
        for (const [id, key] of Object.entries(keysOfButtons)) byId(id).addEventListener("click", this.keys[key]);
        for (const tab of TABS) byId(`tab-${tab}`).addEventListener("click", () => store.set({ tab }));
        document.addEventListener("keydown", (event) => {
            if (event.target !== this.search && !this.help.open) dispatchKey(event, this.keys);
        });
        this.help.addEventListener("click", () => this.help.close());
        this.search.addEventListener("input", () => this.type());
        this.search.addEventListener("blur", () => (this.typedAt = null));
        this.search.addEventListener("keydown", (event) => dispatchKey(event, {
            Enter: () => byId("flame").focus(),
            Escape: () => {
                store.set({ search: "" });
                this.search.blur();
            },
        }));
        this.makeDividerDraggable();
    }

    type() {
        const change = { search: this.search.value, chosen: -1 };
        if (this.typedAt === location.hash) this.store.adjust(change);
        else this.store.set(change);
        this.typedAt = location.hash;
    }

    /** The flags are shown too, and selected, for a page that may not use the clipboard. */
    async copyFlags() {
        const { flags } = this;
        if (!flags) return;
        const words = flags.split(" ").flatMap((word) => [" ", element("span", "", word)]).slice(1);
        const [text, outcome] = [element("code", "", ...words), element("span", "")];
        byId("flags").replaceChildren(element("div", "", element("code", "", "ringside report "), text), outcome);
        byId("flags").hidden = false;
        try {
            await navigator.clipboard.writeText(flags);
            outcome.textContent = "Flags copied";
        } catch (refusal) {
            window.getSelection()?.selectAllChildren(text);
            outcome.textContent = "Copy the selected flags";
        }
    }

    /** @returns {Record<string, () => void>} */
    listKeys() {
        const { store, profile: { metrics } } = this;
        const { metric, range, view, lanes, tab: firstTab } = store.initial;
        const position = () => metrics.findIndex(({ id }) => id === store.state.metric);
        const showTab = (/** @type {string} */ tab) => {
            store.set({ tab });
            if (!focusRow(byId(`panel-${tab}`))) byId(`panel-${tab}`).focus();
        };
        return {
            "/": () => this.search.focus(),
            "?": () => this.help.showModal(),
            m: () => store.set({ metric: metrics[(position() + 1) % metrics.length].id }),
            i: () => store.set({ inverted: !store.state.inverted }),
            g: () => {
                const { merged, zoom } = store.state;
                store.set({ merged: !merged, zoom: merged ? [] : zoom.slice(1) });
            },
            x: () => store.set({ idle: !store.state.idle }),
            c: () => this.copyFlags(),
            t: () => store.set({ theme: document.documentElement.dataset.theme === "dark" ? "light" : "dark" }),
            l: () => byId("timeline").focus(),
            f: () => byId("flame").focus(),
            z: () => store.set({ view: store.state.range || store.state.view }),
            r: () => store.set({ metric, range, view, lanes, tab: firstTab, zoom: [], leaves: [] }),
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
            const { top, height } = section.getBoundingClientRect();
            const growth = Math.min(top - event.clientY - 4, byId("flame").clientHeight - LEAST_FLAME);
            byId("flame-section").style.minHeight = "0";
            section.style.height = `${Math.max(0, height + growth)}px`;
        });
    }

    /** @param {Scene} scene */
    update(scene) {
        const { state, tally, found } = scene;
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
        const isBad = Boolean(found && found.problem);
        this.search.setAttribute("aria-invalid", String(isBad));
        byId("matched").classList.toggle("danger", isBad);
        byId("matched").textContent = describeFound(scene);
        byId("matched").hidden = !state.search;
        this.describeSelection(state);
        const flags = reportFlags(scene);
        if (flags !== this.flags) byId("flags").hidden = true;
        this.flags = flags;
    }

    /** @param {State} state */
    describeSelection({ range, view, lanes }) {
        const parts = [];
        if (range) {
            const [start, end] = range.map((time) => moment(time, (range[1] - range[0]) / 10));
            parts.push(element("b", "", duration(range[1] - range[0])), ` from ${start} to ${end}`);
        }
        if (lanes.length) parts.push(range ? " in " : "Only ", element("b", "", describeThreads(this.profile, lanes)));
        byId("selection").replaceChildren(...(parts.length ? parts : ["Drag over a range to narrow everything below"]));
        byId("zoom-to-range").hidden = !range || String(range) === String(view);
        byId("copy-flags").hidden = !range && !lanes.length;
        byId("show-all").hidden = !range && !view && !lanes.length;
    }
}
