// The parts of the page that never change: its heading, the account of what is missing, and the recording's facts.

import { firstFrom } from "data.js";
import { byId, element } from "dom.js";
import { clockTime } from "flags.js";
import { baseName, duration, plural, shorten, visible } from "format.js";

/** @param {string} text */
function sentence(text) {
    return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}

/** @param {import("data.js").Profile} profile */
function showHeading(profile) {
    // The heap's other events count the same allocations again.
    const counted = profile.metrics.filter(({ series }) => !series.isWall && !/^heap-(?!allocated$)/.test(series.name));
    const samples = counted.reduce((sum, { series }) => sum + series.node.length, 0);
    document.title = `${profile.title} · ringside`;
    byId("title").textContent = profile.title;
    byId("subtitle").textContent = [
        profile.duration && duration(profile.duration),
        profile.countsSamples && plural(samples, "sample"),
        profile.threads.some(({ tid }) => tid >= 0) && plural(profile.lanes.length, "thread"),
    ].filter(Boolean).join(" · ");
    if (profile.facts.Started) byId("subtitle").append(element("span", "wide", ` · ${profile.facts.Started}`));
}

/**
 * The nodes of the stack that crashed, innermost first. The recorder adds it as a sample at the trigger's own time, and
 * an earlier sample would blame the wrong code.
 * @param {import("data.js").Profile} profile @param {import("data.js").Trigger} trigger
 */
function findCrash({ metrics, lanes, threads, nodes }, trigger) {
    const lane = lanes.find((thread) => threads[thread].tid === trigger.tid);
    const stack = [];
    for (const { series } of metrics) {
        if (lane === undefined || series.isWall || stack.length) continue;
        const last = firstFrom(series, lane, trigger.time + 1) - 1;
        if (last < series.starts[lane] || trigger.time - series.time[last] >= 1000) continue;
        for (let node = series.node[last]; nodes.parent[node] >= 0; node = nodes.parent[node]) stack.push(node);
    }
    return stack;
}

/** @param {import("data.js").Profile} profile @param {import("data.js").Trigger} trigger */
function showTrigger(profile, trigger) {
    const { nodes, functions, files } = profile;
    const stack = trigger.signal ? findCrash(profile, trigger) : [];
    const place = stack.length ? ` in ${shorten(functions[nodes.func[stack[0]]].name)}` : "";
    byId("trigger").hidden = false;
    byId("trigger").textContent = trigger.signal ? `${trigger.text}: ${trigger.signal}${place}` : trigger.text;
    if (!stack.length) return;
    const frames = stack.map((node) => {
        const { name, module } = functions[nodes.func[node]];
        const source = nodes.file[node] < 0 ? module : `${baseName(files[nodes.file[node]])}:${nodes.line[node]}`;
        return element("li", "", name, element("span", "", ` ${source}`));
    });
    byId("panel-recording").append(element("h3", "", "The stack that crashed"), element("ol", "", ...frames));
}

/** @param {import("data.js").Finding[]} findings */
function showFindings(findings) {
    const serious = findings.filter((finding) => finding.serious);
    if (serious.length) {
        const warning = byId("warning");
        warning.hidden = false;
        warning.title = serious[0].text + (serious.length > 1 ? ` (+${serious.length - 1})` : "");
        const brief = plural(serious.length, "warning");
        warning.append(element("span", "wide", warning.title), element("span", "narrow", brief));
    }
    if (findings.length) byId("tab-missing").append(` (${findings.length})`);
    const paragraphs = findings.map(({ text, fix, serious: isSerious }) =>
        element("p", isSerious ? "serious" : "", `${text}.`, fix ? element("span", "", sentence(fix)) : ""));
    if (!findings.length) paragraphs.push(element("p", "", "Nothing is known to be missing."));
    byId("panel-missing").append(...paragraphs);
}

/** @param {import("data.js").Profile} profile */
export function showNotes(profile) {
    showHeading(profile);
    if (profile.trigger) showTrigger(profile, profile.trigger);
    showFindings(profile.findings);
    const facts = [
        ...Object.entries(profile.facts),
        ["Events", profile.events.filter((event) => !event.isWall).map((event) => event.name).join(", ")],
        ...(profile.duration ? [["Time 0", `${clockTime(profile, 0)} s on the recording's clock`]] : []),
        ...Object.entries(profile.labels),
        ["Written by", `ringside ${profile.version}`],
    ];
    const terms = facts.flatMap(([key, value]) => [element("dt", "", visible(key)), element("dd", "", value)]);
    byId("panel-recording").append(element("dl", "", ...terms));
}
