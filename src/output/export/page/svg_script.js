// Zoom and search for the SVG flame graph, which is a whole picture without them. It is no module: it stands alone.

(() => {
    const [holder, heading, status, legend, search, packed] =
        ["boxes", "heading", "status", "legend", "search", "nodes"].map((id) => document.getElementById(id));
    if (!holder || !heading || !status || !legend || !search || !packed) return;
    /** In percent. A frame this wide looks no different from its caller. */
    const NEARLY_ALL = 90;
    const ROWS_OF_CONTEXT = 3;
    const LETTER_WIDTH = 7;
    // Positions are rounded, in percent.
    const SLACK = 1e-4;

    const boxes = Array.from(holder.children, (node) => {
        const title = node.children[0].textContent || "";
        const number = (/** @type {string} */ attribute) => parseFloat(node.getAttribute(attribute) || "0");
        const name = title.replace(/ \([\d,]+ [^()]*\)$/, "");
        return { node, title, name, x: number("x"), y: number("y"), width: number("width") };
    });
    /** @typedef {(typeof boxes)[number]} Box */

    /**
     * Template arguments go first, then scopes, then the end.
     * @param {string} name @param {number} pixels
     */
    const fit = (name, pixels) => {
        const room = Math.floor((pixels - 6) / LETTER_WIDTH);
        if (room < 4 && name.length > room) return "";
        let text = name;
        for (const excess of [/(?<=[\w\])‹›])<[^<>]*>/g, /^[\w‹›…]+::/]) {
            const replacement = excess.global ? "‹…›" : "";
            while (text.length > room && text.search(excess) >= 0) text = text.replace(excess, replacement);
        }
        const letters = Array.from(text.replace(/‹…›/g, "<…>"));
        return letters.length > room ? `${letters.slice(0, room - 1).join("")}…` : letters.join("");
    };
    let pixelsPerPercent = 0;
    /** @type {Box | undefined} */
    let zoomed = boxes[0];

    /** @param {Box} box @param {number} x @param {number} width */
    const place = (box, x, width) => {
        box.node.setAttribute("x", `${x}%`);
        box.node.setAttribute("width", `${width}%`);
        const label = fit(box.name, width * pixelsPerPercent);
        if (!label && !box.node.children[2]) return;
        const text = box.node.children[2] || document.createElementNS(holder.namespaceURI, "text");
        text.setAttribute("x", "4");
        text.setAttribute("y", "12");
        text.textContent = label;
        box.node.append(text);
    };

    /** @param {Box} outer @param {Box} inner */
    const holds = (outer, inner) =>
        outer.y <= inner.y && inner.x > outer.x - SLACK && inner.x + inner.width < outer.x + outer.width + SLACK;

    /** @param {Box} target */
    const zoom = (target) => {
        const scale = 100 / target.width;
        zoomed = target;
        pixelsPerPercent = (window.innerWidth * 0.97) / 100;
        for (const box of boxes) {
            const inside = holds(target, box);
            const around = !inside && holds(box, target);
            if (inside) place(box, (box.x - target.x) * scale, box.width * scale);
            if (around) place(box, 0, 100);
            box.node.setAttribute("display", inside || around ? "inline" : "none");
            box.node.setAttribute("opacity", around ? "0.5" : "1");
        }
    };

    /** Scrolls past the frames that nearly all stacks share, if they would fill a third of the window. */
    const scrollToAnswer = () => {
        const trunk = boxes.filter((box) => box.width >= NEARLY_ALL);
        if (trunk.length <= ROWS_OF_CONTEXT) return;
        const { y } = trunk[trunk.length - ROWS_OF_CONTEXT];
        if (y < window.innerHeight / 3) return;
        const root = document.documentElement;
        root.setAttribute("height", String(Math.max(Number(root.getAttribute("height")), y + window.innerHeight)));
        window.scrollTo(0, y);
    };

    /**
     * The lines that flame_svg.c packed, which include the frames that are too narrow to draw.
     * @type {Promise<string> | undefined}
     */
    let nodes;
    const unpack = () => {
        const bytes = Uint8Array.from(atob(packed.textContent || ""), (letter) => letter.charCodeAt(0));
        return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
    };

    /**
     * In percent. A stack counts once, however many of its frames match.
     * @param {(name: string) => boolean} matches
     */
    const shareOf = async (matches) => {
        const lines = await (nodes = nodes || unpack());
        /** @type {boolean[]} */
        const verdicts = [];
        let [part, whole, matchDepth] = [0, 0, Infinity];
        for (const [, depth, weight, id, name] of lines.matchAll(/(\d+) (\d+) (\d+) (.*)\n/g)) {
            if (verdicts[+id] === undefined) verdicts[+id] = matches(name);
            if (+depth <= matchDepth) matchDepth = verdicts[+id] ? +depth : Infinity;
            if (matchDepth < Infinity) part += +weight;
            whole += +weight;
        }
        return whole ? (100 * part) / whole : 0;
    };

    /** @param {string} text plain, or a regular expression between slashes */
    const highlight = async (text) => {
        const [, source, flags] = /^\/(.+)\/(i?)$/.exec(text) || [];
        const pattern = source ? new RegExp(source, flags) : null;
        const matches = (/** @type {string} */ name) =>
            pattern ? pattern.test(name) : text !== "" && name.toLowerCase().includes(text.toLowerCase());
        let [drawn, counted] = [0, 0];
        // Boxes come depth first, so a match inside another one starts before `counted`.
        for (const box of boxes.slice(1)) {
            if (!box.node.classList.toggle("match", matches(box.name)) || box.x < counted - SLACK) continue;
            drawn += box.width;
            counted = box.x + box.width;
        }
        if (!text) return "Search";
        const share = await shareOf(matches);
        if (!share) return `${text}: no match`;
        const narrow = share - drawn >= 0.05 ? ` (${(share - drawn).toFixed(1)}% too narrow to draw)` : "";
        return `${text}: ${share < 0.05 ? "<0.1" : share.toFixed(1)}%${narrow}`;
    };

    const ask = async () => {
        const text = window.prompt("Highlight the names that contain this, or match a /regular expression/");
        if (text !== null) search.textContent = await highlight(text).catch((problem) => problem.message);
    };

    /** @param {string} text */
    const showStatus = (text) => {
        status.textContent = text;
        legend.setAttribute("display", text ? "none" : "inline");
    };

    for (const box of boxes) {
        box.node.addEventListener("click", () => zoom(box));
        box.node.addEventListener("mouseenter", () => showStatus(box.title));
    }
    holder.addEventListener("mouseleave", () => showStatus(""));
    search.addEventListener("click", ask);
    window.addEventListener("keydown", (event) => {
        if (event.key === "Escape" && boxes.length) zoom(boxes[0]);
        if (event.key !== "/") return;
        event.preventDefault();
        ask();
    });
    window.addEventListener("scroll", () => heading.setAttribute("transform", `translate(0 ${window.scrollY})`));
    // The file's labels were cut for one width.
    for (const kind of ["load", "resize"]) window.addEventListener(kind, () => zoomed && zoom(zoomed));
    window.addEventListener("load", () => window.scrollY || scrollToAnswer());
    search.textContent = "Search";
    document.documentElement.setAttribute("width", "100%");
})();
