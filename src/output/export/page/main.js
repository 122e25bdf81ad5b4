// Starts the page. The state gives a scene, and every view draws that scene.

import { Controls, TABS } from "controls.js";
import { loadProfile } from "data.js";
import { byId } from "dom.js";
import { Flame } from "flame.js";
import { FunctionTables } from "functions.js";
import { MemoryStrip } from "memory.js";
import { showNotes } from "notes.js";
import { showPath } from "path.js";
import { SceneMaker } from "scene.js";
import { Store } from "state.js";
import { Timeline } from "timeline.js";
import { TimelineInput, fit } from "timeline_input.js";

/** @typedef {import("data.js").Profile} Profile */
/** @typedef {import("state.js").State} State */

/** How much a snapshot first shows before a trigger that has no length of its own. */
const LEAD_UP = 1e9;

/** A snapshot opens on what fired it: the slow call, in its thread and in wall time, or else the moments before. */
function aroundTrigger(/** @type {Profile} */ { trigger, duration, threads, lanes, wall }) {
    if (!trigger || !duration) return {};
    const length = trigger.time - trigger.start;
    if (!length) {
        // A snapshot that was asked for, or taken on a schedule, is about its whole window.
        if (trigger.tid < 0) return {};
        const range = fit(trigger.time - LEAD_UP, Math.min(LEAD_UP, trigger.time), duration);
        const view = fit(trigger.time - 3 * LEAD_UP, 4 * LEAD_UP, duration);
        return { range, view, tab: trigger.signal ? "recording" : TABS[0] };
    }
    return {
        range: fit(trigger.start, length, duration),
        view: fit(trigger.start - 2 * length, 4 * length, duration),
        lanes: lanes.filter((thread) => threads[thread].tid === trigger.tid),
        ...(wall ? { metric: "wall" } : {}),
    };
}

/** @param {Profile} profile @returns {State} */
function openingState(profile) {
    const metric = profile.metrics.find(({ series }) => series.isChosen) || profile.metrics[0];
    return check(profile, {
        metric: metric.id,
        range: null,
        view: null,
        lanes: [],
        zoom: [],
        leaves: [],
        inverted: false,
        merged: false,
        idle: false,
        search: "",
        chosen: -1,
        sort: "self",
        tab: TABS[0],
        theme: "",
        ...aroundTrigger(profile),
    });
}

/** @param {Profile} profile @param {State} state @returns {State} */
function check({ duration, lanes, functions }, state) {
    const known = new Set(lanes);
    const checkSpan = (/** @type {import("state.js").Span | null} */ span) => {
        const inside = span && span[0] < Math.min(span[1], duration) && (span[0] > 0 || span[1] < duration);
        return inside ? fit(span[0], Math.min(span[1], duration) - span[0], duration) : null;
    };
    return {
        ...state,
        range: checkSpan(state.range),
        view: checkSpan(state.view),
        lanes: [...new Set(state.lanes)].filter((thread) => known.has(thread)),
        chosen: functions[state.chosen] && functions[state.chosen].kind !== "thread" ? state.chosen : -1,
        tab: TABS.includes(state.tab) ? state.tab : TABS[0],
    };
}

/** @param {Profile} profile */
function start(profile) {
    byId("loading").hidden = true;
    byId("page").hidden = false;
    byId("timeline-section").hidden = !profile.duration;
    showNotes(profile);

    const store = new Store(openingState(profile), (state) => check(profile, state), render);
    const maker = new SceneMaker(profile);
    const first = maker.make(store.state);
    const controls = new Controls(store, profile);
    const timeline = profile.duration ? new Timeline(first) : null;
    const memory = timeline && profile.memory ? new MemoryStrip(store, timeline, profile.memory) : null;
    const flame = new Flame(store, first);
    const tables = new FunctionTables(store);
    if (timeline) new TimelineInput(store, timeline);
    showPath(profile, store);

    function render() {
        const scene = maker.make(store.state);
        controls.update(scene);
        if (timeline) timeline.update(scene);
        if (memory) memory.draw();
        flame.update(scene);
        tables.update(scene);
    }

    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", render);
    render();
    performance.mark("usable");
}

loadProfile(byId("data").textContent || "").then(start).catch((problem) => {
    byId("page").hidden = true;
    byId("loading").hidden = false;
    byId("loading").textContent = `This page is damaged, or the browser is from before 2023. (${problem})`;
    throw problem;
});
