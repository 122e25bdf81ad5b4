-- The views that the queries read, for Spark. Times are in UTC.
SET spark.sql.session.timeZone = UTC;
SET spark.sql.sources.partitionColumnTypeInference.enabled = false;

CREATE OR REPLACE TEMPORARY VIEW sample_files USING parquet OPTIONS (path {{samples}});
CREATE OR REPLACE TEMPORARY VIEW stack_files USING parquet OPTIONS (path {{stacks}});

-- 64 bits of nanoseconds are five days of 20,000 CPUs, and a sum would overflow.
CREATE OR REPLACE TEMPORARY VIEW samples AS
SELECT * EXCEPT (value), CAST(value AS DECIMAL(19)) AS value FROM sample_files WHERE {{partitions}};

-- An id stands in many files.
CREATE OR REPLACE TEMPORARY VIEW stacks AS
SELECT stack_id, any_value(frames) AS frames FROM stack_files WHERE {{partitions}} GROUP BY stack_id;

-- A function that recurses stands here once for its stack.
CREATE OR REPLACE TEMPORARY VIEW stack_functions AS
SELECT stack_id, name, name = element_at(frames, -1) AS is_leaf
FROM stacks LATERAL VIEW explode(array_distinct(frames)) AS name;

CREATE OR REPLACE TEMPORARY VIEW stack_lines AS
SELECT stack_id, array_join(transform(frames, name -> replace(name, ';', '\\x3b')), ';') AS line FROM stacks;
