-- The functions that cost most: by themselves, and with all that they call.
WITH costs AS (
    SELECT stack_id, sum(samples) AS sampled, sum(value) AS cost, sum(sum(value)) OVER () AS whole
    FROM samples WHERE {{selection}} GROUP BY stack_id
)
SELECT round(1e2 * sum(CASE WHEN is_leaf THEN cost ELSE 0 END) / nullif(max(whole), 0), 2) AS self_percent,
       round(1e2 * sum(cost) / nullif(max(whole), 0), 2) AS total_percent,
       sum(CASE WHEN is_leaf THEN cost ELSE 0 END) AS self,
       sum(cost) AS total,
       sum(CASE WHEN is_leaf THEN sampled ELSE 0 END) AS self_samples,
       name
FROM stack_functions JOIN costs USING (stack_id)
GROUP BY name
ORDER BY {{order}} DESC, name
LIMIT {{limit}};
