-- The views that the queries read, for ClickHouse. Times are in UTC. The root is a named collection:
--   CREATE NAMED COLLECTION profiles AS url = 'https://HOST/BUCKET/', access_key_id = '...', secret_access_key = '...'
SET session_timezone = 'UTC', use_hive_partitioning = 0;

-- 64 bits of nanoseconds are five days of 20,000 CPUs, and a sum would wrap.
CREATE OR REPLACE VIEW samples AS
SELECT * REPLACE (toDecimal128(value, 0) AS value),
       toDate(extract(CAST(_path AS String), '/date=([^/]*)/')) AS date,
       decodeURLComponent(extract(_path, '/service=([^/]*)/')) AS service
FROM s3({{collection}}, filename = 'samples/*/*/*.parquet', format = 'Parquet')
WHERE {{partitions}};

-- An id stands in many files.
CREATE OR REPLACE VIEW stacks AS
SELECT stack_id, any(listed) AS frames
FROM (
    SELECT stack_id, frames AS listed, toDate(extract(CAST(_path AS String), '/date=([^/]*)/')) AS date,
           decodeURLComponent(extract(_path, '/service=([^/]*)/')) AS service
    FROM s3({{collection}}, filename = 'stacks/*/*/*.parquet', format = 'Parquet')
    WHERE {{partitions}}
)
GROUP BY stack_id;

-- A function that recurses stands here once for its stack.
CREATE OR REPLACE VIEW stack_functions AS
SELECT stack_id, name, name = frames[-1] AS is_leaf FROM stacks ARRAY JOIN arrayDistinct(frames) AS name;

CREATE OR REPLACE VIEW stack_lines AS
SELECT stack_id, arrayStringConcat(arrayMap(name -> replace(name, ';', '\\x3b'), frames), ';') AS line FROM stacks;
