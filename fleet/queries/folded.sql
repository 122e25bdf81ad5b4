-- Folded stacks. CPU time is scaled to add up to the number of samples, from which `ringside diff` tells the noise.
-- What rounding takes from one stack goes to the next.
WITH costs AS (
    SELECT thread, stack_id, sum(value) AS cost, sum(samples) AS sampled, max(event) AS measured
    FROM samples WHERE {{selection}} GROUP BY 1, 2
), running AS (
    SELECT thread, stack_id, cost, measured,
           sum(cost) OVER (ORDER BY thread, stack_id) AS so_far,
           1e0 * sum(sampled) OVER () / nullif(sum(cost) OVER (), 0) AS factor
    FROM costs
), counts AS (
    SELECT thread, stack_id,
           CASE WHEN measured = 'cpu'
                THEN CAST(floor(so_far * factor + 0.5) - floor((so_far - cost) * factor + 0.5) AS BIGINT)
                ELSE CAST(cost AS BIGINT) END AS amount
    FROM running
)
SELECT replace(concat(replace(thread, ';', {{escaped_semicolon}}), ';', line, ' ', amount),
               {{newline}}, {{escaped_newline}}) AS folded
FROM stack_lines JOIN counts USING (stack_id)
WHERE amount > 0
ORDER BY folded;
