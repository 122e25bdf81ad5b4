-- The views that the queries read, for DuckDB. Times are in UTC.
SET autoinstall_known_extensions = false;
-- With this optimizer, DuckDB 1.5.1 now and then gives no rows for these queries.
SET disabled_optimizers = 'join_filter_pushdown';

CREATE TEMPORARY MACRO fleet_table(name) AS TABLE
FROM read_parquet({{root}} || '/' || name || '/*/*/*.parquet', hive_types = {'date': DATE, 'service': VARCHAR})
WHERE {{partitions}};

CREATE TEMPORARY VIEW samples AS
SELECT * REPLACE (make_timestamp(epoch_us(time)) AS time) FROM fleet_table('samples');

-- An id stands in many files.
CREATE TEMPORARY VIEW stacks AS
SELECT stack_id, any_value(frames) AS frames FROM fleet_table('stacks') GROUP BY stack_id;

-- A function that recurses stands here once for its stack.
CREATE TEMPORARY VIEW stack_functions AS
SELECT stack_id, name, name = leaf AS is_leaf
FROM (SELECT stack_id, frames[-1] AS leaf, unnest(list_distinct(frames)) AS name FROM stacks);

CREATE TEMPORARY VIEW stack_lines AS
SELECT stack_id, array_to_string([replace(name, ';', '\x3b') FOR name IN frames], ';') AS line FROM stacks;
