"""Runs the scripts of its first line of input, prints their rows, and keeps the cluster until the input ends."""

import json
import sys
from decimal import Decimal

from pyspark.sql import SparkSession
from spark_s3 import S3Parquet

settings = {
    "spark.master": "local-cluster[2,1,600]",
    "spark.driver.memory": "700m",
    "spark.executor.memory": "600m",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.master.rest.enabled": "false",
    "spark.sql.shuffle.partitions": "2",
    "spark.scheduler.minRegisteredResourcesRatio": "1",
    "spark.cores.max": "2",
}
spark = SparkSession.builder.config(map=settings).getOrCreate()
spark.dataSource.register(S3Parquet)
results = []
for script in json.loads(sys.stdin.readline()):
    rows = [spark.sql(statement) for statement in script][-1].collect()
    results.append([{key: int(x) if isinstance(x, Decimal) else x for key, x in row.asDict().items()} for row in rows])
executors = spark.sparkContext._jsc.sc().getExecutorMemoryStatus().size() - 1
print(json.dumps({"results": results, "executors": executors}, default=str), flush=True)
sys.stdin.read()
spark.stop()
