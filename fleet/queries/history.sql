-- One function over time. One that never ran gives no rows.
WITH costs AS (
    SELECT date_trunc({{step}}, time) AS period, stack_id, sum(value) AS cost
    FROM samples WHERE {{selection}} GROUP BY 1, 2
), found AS (
    SELECT stack_id, is_leaf, name FROM stack_functions WHERE name = {{function}}
), periods AS (
    SELECT period, sum(cost) AS whole,
           sum(CASE WHEN is_leaf THEN cost ELSE 0 END) AS self,
           sum(CASE WHEN name = {{function}} THEN cost ELSE 0 END) AS total
    FROM costs LEFT JOIN found USING (stack_id) GROUP BY period
)
SELECT period, round(1e2 * self / nullif(whole, 0), 2) AS self_percent,
       round(1e2 * total / nullif(whole, 0), 2) AS total_percent, self, total
FROM (SELECT *, max(total) OVER () AS highest FROM periods) AS marked
WHERE highest > 0
ORDER BY period;
