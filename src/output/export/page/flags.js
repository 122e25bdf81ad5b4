// The flags that make `ringside report` count what the page counts.
/* global BigInt */

import { wholeProcess } from "rows.js";

/** @param {string} word */
function quote(word) {
    return /^[\w:,./=+-]+$/.test(word) ? word : `'${word.replace(/'/g, "'\\''")}'`;
}

/**
 * A time on the recording's clock, which may be too large for a Number.
 * @param {import("data.js").Profile} profile @param {number} time
 */
export function clockTime({ origin }, time) {
    const digits = String(BigInt(origin) + BigInt(time)).padStart(10, "0");
    return `${digits.slice(0, -9)}.${digits.slice(-9)}`;
}

/** "7-9,12" for 7, 8, 9 and 12. */
function listNumbers(/** @type {number[]} */ numbers) {
    const all = new Set(numbers);
    return [...all].filter((first) => !all.has(first - 1)).sort((a, b) => a - b).map((first) => {
        let last = first;
        while (all.has(last + 1)) last++;
        return last > first ? `${first}-${last}` : first;
    }).join(",");
}

/** @param {import("scene.js").Scene} scene */
export function reportFlags({ profile, state: { range }, tally: { metric, threads } }) {
    const { isWall, name } = metric.series;
    const words = [];
    if (isWall) words.push("--wall", "--idle", ...(metric.onlyWaits ? ["--sort", "state,site"] : []));
    else if (profile.events.filter((event) => !event.isWall).length > 1) words.push("--event", name);
    if (range) {
        // Both ends of --time count. The page knows a sample's time to the microsecond, rounded down.
        const first = isWall ? range[0] : Math.ceil(range[0] / 1000) * 1000;
        const last = isWall ? range[1] - 1 : Math.max(first, Math.floor(range[1] / 1000) * 1000 + 999);
        words.push("--time", `${clockTime(profile, first)},${clockTime(profile, last)}`);
    }
    const isSome = threads.length > 0 && threads.length < profile.lanes.length;
    if (isSome) {
        const whole = wholeProcess(profile, threads);
        // The id of a thread that is being torn down is -1, which filters take as unsigned.
        const ids = whole ? [whole.pid] : threads.map((thread) => profile.threads[thread].tid);
        words.push(whole ? "--pid" : "--tid", listNumbers(ids.map((id) => id >>> 0)));
    }
    if (profile.filter || isSome) words.push("--percentage", "relative");
    // Of a flag that is given twice, the last counts.
    return [profile.filter, ...words.map(quote)].filter(Boolean).join(" ");
}
