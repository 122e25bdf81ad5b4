"""A Spark data source for tables in S3, in place of `hadoop-aws`, which no package of Spark holds.

The driver lists the files, and each executor fetches its share of them with pyarrow.
"""

import re
from urllib.parse import unquote

import pyarrow
import pyarrow.fs
import pyarrow.parquet
from pyspark.sql.datasource import DataSource, DataSourceReader, InputPartition
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema

SHARES = 2


class Table(DataSourceReader):
    def __init__(self, options, schema=None):
        self.path, self.schema = options["path"], schema
        self.access = {key: options[key] for key in ("endpoint_override", "region", "access_key", "secret_key")}

    def store(self):
        return pyarrow.fs.S3FileSystem(**self.access)

    def files(self):
        found = self.store().get_file_info(pyarrow.fs.FileSelector(self.path, recursive=True))
        return sorted(each.path for each in found if each.is_file)

    def partitions(self):
        files = self.files()
        return [InputPartition(files[first::SHARES]) for first in range(SHARES)]

    def read(self, partition):
        store = self.store()
        for path in partition.value:
            with store.open_input_file(path) as file:
                rows = pyarrow.parquet.ParquetFile(file).read()
            for key, value in re.findall(r"/(date|service)=([^/]*)", path):
                rows = rows.append_column(key, pyarrow.repeat(unquote(value), len(rows)))
            yield from (rows.cast(self.schema) if self.schema else rows).to_batches()


class S3Parquet(DataSource):
    def schema(self):
        table = Table(self.options)
        return from_arrow_schema(next(table.read(InputPartition(table.files()))).schema).toNullable()

    def reader(self, schema):
        return Table(self.options, to_arrow_schema(schema))
