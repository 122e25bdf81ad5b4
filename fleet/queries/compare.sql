-- What changed between two values of a label. The sides seldom ran for as long, so each function is a share of its side.
WITH sides AS (
    SELECT stack_id,
           sum(CASE WHEN labels[{{label}}] = {{before}} THEN value ELSE 0 END) AS cost_before,
           sum(CASE WHEN labels[{{label}}] = {{after}} THEN value ELSE 0 END) AS cost_after
    FROM samples WHERE {{selection}} AND labels[{{label}}] IN ({{before}}, {{after}}) GROUP BY stack_id
), shares AS (
    SELECT stack_id, 1e2 * cost_before / nullif(sum(cost_before) OVER (), 0) AS share_before,
           1e2 * cost_after / nullif(sum(cost_after) OVER (), 0) AS share_after
    FROM sides
)
SELECT round(sum((share_after - share_before) * CASE WHEN is_leaf THEN 1 ELSE 0 END), 2) AS self_change,
       round(sum(share_after - share_before), 2) AS total_change,
       round(sum(share_before), 2) AS total_before,
       round(sum(share_after), 2) AS total_after,
       name
FROM stack_functions JOIN shares USING (stack_id)
WHERE share_before IS NOT NULL AND share_after IS NOT NULL
GROUP BY name
ORDER BY abs({{order}}_change) DESC, name
LIMIT {{limit}};
