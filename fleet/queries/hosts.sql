-- The hosts that stand out: each with the function that takes most more of it than of its service's other hosts.
-- `excess` is a cost and no share, so that a host with a handful of samples does not come first.
WITH costs AS (
    SELECT service, host, stack_id, sum(value) AS stack_cost FROM samples WHERE {{selection}} GROUP BY 1, 2, 3
), leaves AS (
    SELECT stack_id, name FROM stack_functions WHERE is_leaf
), cells AS (
    SELECT service, host, name, sum(stack_cost) AS cost FROM costs JOIN leaves USING (stack_id) GROUP BY 1, 2, 3
), sums AS (
    SELECT service, host, name, cost,
           sum(cost) OVER (PARTITION BY service, host) AS of_host,
           sum(cost) OVER (PARTITION BY service, name) AS of_function,
           sum(cost) OVER (PARTITION BY service) AS of_service
    FROM cells
), shares AS (
    SELECT service, host, name, cost, of_host, 1e0 * (of_function - cost) / nullif(of_service - of_host, 0) AS elsewhere
    FROM sums
), ranked AS (
    SELECT *, row_number() OVER (PARTITION BY service, host ORDER BY cost - of_host * elsewhere DESC, name) AS place
    FROM shares WHERE elsewhere IS NOT NULL AND of_host > 0
)
SELECT host, service, round(1e2 * cost / of_host, 2) AS self_percent, round(1e2 * elsewhere, 2) AS others_percent,
       CAST(round(cost - of_host * elsewhere) AS BIGINT) AS excess, of_host AS host_total, name
FROM ranked WHERE place = 1
ORDER BY excess DESC, host
LIMIT {{limit}};
