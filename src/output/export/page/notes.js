// The parts of the page that never change: its heading, the account of what is missing, and the recording's facts.

import { byId, element } from "dom.js";
import { duration, plural, visible } from "format.js";

/** @param {string} text */
function sentence(text) {
    return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}

/** @param {import("data.js").Profile} profile */
function showHeading(profile) {
    const samples = profile.metrics.reduce((sum, { series }) => sum + (series.isWall ? 0 : series.node.length), 0);
    document.title = `${profile.title} · ringside`;
    byId("title").textContent = profile.title;
    byId("subtitle").textContent = [
        profile.duration && duration(profile.duration),
        plural(samples, "sample"),
        plural(profile.lanes.length, "thread"),
        profile.facts.Started,
    ].filter(Boolean).join(" · ");
    if (profile.trigger) {
        byId("trigger").hidden = false;
        byId("trigger").textContent = profile.trigger.text;
    }
}

/** @param {import("data.js").Finding[]} findings */
function showFindings(findings) {
    const serious = findings.filter((finding) => finding.serious);
    if (serious.length) {
        const warning = byId("warning");
        warning.hidden = false;
        warning.textContent = warning.title = serious[0].text + (serious.length > 1 ? ` (+${serious.length - 1})` : "");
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
    showFindings(profile.findings);
    const facts = [
        ...Object.entries(profile.facts),
        ["Events", profile.events.filter((event) => !event.isWall).map((event) => event.name).join(", ")],
        ["Time 0", `${profile.origin.toFixed(6)} s on the recording's clock`],
        ...Object.entries(profile.labels),
        ["Written by", `ringside ${profile.version}`],
    ];
    const terms = facts.flatMap(([key, value]) => [element("dt", "", visible(key)), element("dd", "", value)]);
    byId("panel-recording").append(element("dl", "", ...terms));
}
