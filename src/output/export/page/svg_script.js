// Zoom and search for the SVG flame graph, which is a whole picture without them. It is no module: it stands alone.

(() => {
    const holder = document.querySelector("#boxes");
    const status = document.querySelector("#status");
    const search = document.querySelector("#search");
    if (!holder || !status || !search) return;
    // Positions are rounded, in percent.
    const SLACK = 1e-4;

    const boxes = Array.from(holder.children, (node) => {
        const title = node.children[0].textContent || "";
        const number = (/** @type {string} */ attribute) => parseFloat(node.getAttribute(attribute) || "0");
        const name = title.replace(/ \([\d,]+ [^()]*\)$/, "");
        return { node, title, name, x: number("x"), y: number("y"), width: number("width") };
    });
    /** @typedef {(typeof boxes)[number]} Box */

    /** @param {Box} box @param {number} x @param {number} width */
    const place = (box, x, width) => {
        box.node.setAttribute("x", `${x}%`);
        box.node.setAttribute("width", `${width}%`);
        const text = box.node.children[2] || document.createElementNS(holder.namespaceURI, "text");
        text.setAttribute("x", "4");
        text.setAttribute("y", "12");
        text.textContent = width > 1.5 ? box.name : "";
        box.node.append(text);
    };

    /** @param {Box} outer @param {Box} inner */
    const holds = (outer, inner) =>
        outer.y >= inner.y && inner.x > outer.x - SLACK && inner.x + inner.width < outer.x + outer.width + SLACK;

    /** @param {Box} target */
    const zoom = (target) => {
        const scale = 100 / target.width;
        for (const box of boxes) {
            const inside = holds(target, box);
            const around = !inside && holds(box, target);
            if (inside) place(box, (box.x - target.x) * scale, box.width * scale);
            if (around) place(box, 0, 100);
            box.node.setAttribute("display", inside || around ? "inline" : "none");
            box.node.setAttribute("opacity", around ? "0.5" : "1");
        }
    };

    /** @param {string} text */
    const highlight = (text) => {
        let share = 0;
        let counted = 0;
        // Boxes come depth first, so a match inside another one starts before `counted`.
        for (const box of boxes) {
            const matches = text !== "" && box !== boxes[0] && box.name.toLowerCase().includes(text.toLowerCase());
            box.node.classList.toggle("match", matches);
            if (matches && box.x > counted - SLACK) {
                share += box.width;
                counted = box.x + box.width;
            }
        }
        search.textContent = text ? `${text}: ${share.toFixed(1)}% of what is drawn` : "Search";
    };

    const ask = () => highlight(window.prompt("Highlight the names that contain") || "");
    for (const box of boxes) {
        box.node.addEventListener("click", () => zoom(box));
        box.node.addEventListener("mouseenter", () => (status.textContent = box.title));
    }
    search.addEventListener("click", ask);
    window.addEventListener("keydown", (event) => {
        if (event.key === "Escape" && boxes.length) zoom(boxes[0]);
        if (event.key !== "/") return;
        event.preventDefault();
        ask();
    });
    search.textContent = "Search";
    document.documentElement.setAttribute("width", "100%");
})();
