-- For DuckDB alone: copies the tables into a few large files, with each stack once in each partition.
SET preserve_insertion_order = false;

COPY (SELECT date, service, stack_id, any_value(frames) AS frames FROM fleet_table('stacks') GROUP BY ALL)
TO {{new_stacks}} (FORMAT parquet, COMPRESSION zstd, PARTITION_BY (date, service), FILENAME_PATTERN '{uuid}',
                   KV_METADATA {'ringside.schema': '1'});

COPY (FROM fleet_table('samples'))
TO {{new_samples}} (FORMAT parquet, COMPRESSION zstd, PARTITION_BY (date, service), FILENAME_PATTERN '{uuid}',
                    KV_METADATA {'ringside.schema': '1'});
