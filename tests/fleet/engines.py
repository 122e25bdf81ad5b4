"""The store and the engines, each on loopback, with static keys, and with nothing that reports home."""

import json
import os
import re
import signal
import socket
import subprocess
from pathlib import Path

from harness import PEERS, Program, wait_until

KEY, SECRET, BUCKET, REGION = "ringside", "only-for-tests", "profiles", "us-east-1"
# Nothing of the user's, so that no real key, profile or proxy can be picked up.
ENVIRONMENT = {
    "PATH": f"{PEERS}/rclone/bin:/usr/bin:/bin",
    "LANG": "C.UTF-8",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_REGION": REGION,
    "AWS_DEFAULT_REGION": REGION,
    "AWS_CONFIG_FILE": "/dev/null",
    "AWS_SHARED_CREDENTIALS_FILE": "/dev/null",
}


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


def listeners(session):
    """The addresses on which the processes of a session listen."""
    found = []
    for line in subprocess.check_output(["ss", "-Hltnp"], text=True).splitlines():
        for pid in re.findall(r"pid=(\d+)", line):
            if os.getsid(int(pid)) == session:
                found.append(line.split()[3].rsplit(":", 1)[0])
    return found


def assert_on_loopback(process):
    addresses = set(listeners(process.pid))
    assert addresses and addresses <= {"127.0.0.1", "[::ffff:127.0.0.1]"}, addresses


def end(process):
    """With whatever it started."""
    try:
        os.killpg(process.pid, signal.SIGKILL)
    except ProcessLookupError:
        pass
    process.wait()


class Store:
    """SeaweedFS's S3."""

    def __init__(self, home):
        self.home, self.process = home, None
        services = [f"-{name}.port{kind}" for name in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
        self.ports = dict(zip(services, free_ports(len(services))))
        self.url = f"http://127.0.0.1:{self.ports['-s3.port']}"
        remote = {"TYPE": "s3", "PROVIDER": "SeaweedFS", "ENDPOINT": self.url, "ENV_AUTH": "false"}
        remote.update(ACCESS_KEY_ID=KEY, SECRET_ACCESS_KEY=SECRET, REGION=REGION)
        self.environment = {
            **ENVIRONMENT,
            **{f"RCLONE_CONFIG_STORE_{key}": value for key, value in remote.items()},
            "RCLONE_CONFIG": "/dev/null",
            "HOME": str(home),
            "STORE": f"store:{BUCKET}",
        }
        home.mkdir()
        identity = {"name": KEY, "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
        (home / "s3.json").write_text(json.dumps({"identities": [identity]}))

    def rclone(self, *args, **options):
        return Program(PEERS / "rclone/bin/rclone")(*args, env=self.environment, **options)

    def start(self):
        flags = [
            *(f"{flag}={port}" for flag, port in self.ports.items()),
            *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.ip.bind=127.0.0.1", "-master.telemetry=false"),
            *("-disableHttp", "-filer.exposeDirectoryData=false", "-s3.iam=false", "-s3.port.iceberg=0"),
            *("-s3", "-s3.config=s3.json", "-dir=.", "-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"),
            *("-master.volumeSizeLimitMB=64", "-volume.max=32", "-volume.preStopSeconds=0"),
        ]
        with open(self.home / "log", "a") as log:
            options = {"cwd": self.home, "env": self.environment, "stdout": log, "stderr": log}
            weed = Program(PEERS / "seaweedfs/bin/weed")
            self.process = weed.start("server", *flags, start_new_session=True, **options)
        probe = ["copyto", self.home / "s3.json", "store:probe/file", "--ignore-times", "--retries=1"]
        wait_until(lambda: not self.rclone(*probe, "--low-level-retries=1", status=None).returncode, "the store", 120)
        assert_on_loopback(self.process)

    def stop(self):
        """As in a crash."""
        if self.process:
            end(self.process)
            self.process = None
        for port in self.ports.values():
            for path in Path("/tmp").glob(f"seaweedfs-*-grpc-{port}.sock"):
                path.unlink()


def statements(script):
    return [part for part in re.split(r";\n", re.sub(r"^--.*\n", "", script, flags=re.MULTILINE)) if part.strip()]


def on_clickhouse(store, scripts):
    """The rows that each script ends with, read from the store. This ClickHouse is a library, and listens nowhere."""
    collection = f"url = '{store.url}/{BUCKET}/', access_key_id = '{KEY}', secret_access_key = '{SECRET}'"
    setup = [
        f"CREATE NAMED COLLECTION {BUCKET} AS {collection}, use_environment_credentials = 0",
        "SET max_memory_usage = 1000000000, output_format_json_quote_64bit_integers = 0",
    ]
    program = """
        const session = new (require("chdb").Session)();
        for (const script of JSON.parse(require("fs").readFileSync(0)))
            console.log(JSON.stringify(script.map(text => session.query(text, "JSONEachRow")).pop()));
        session.close();
    """
    node = Program(subprocess.check_output(["sh", "-c", "command -v node"], text=True).strip())
    work = json.dumps([setup, *map(statements, scripts)])
    environment = {**ENVIRONMENT, "NODE_PATH": PEERS / "chdb/node_modules"}
    printed = node("-e", program, input=work, env=environment, timeout=300)
    return [[json.loads(row) for row in json.loads(line).splitlines()] for line in printed.stdout.splitlines()[1:]]


def from_store(store, script):
    """Spark's script, with its two tables read by spark_s3.py."""
    access = f"endpoint_override '{store.url}', region '{REGION}', access_key '{KEY}', secret_key '{SECRET}'"
    script, tables = re.subn(r"USING parquet OPTIONS \(", f"USING S3Parquet OPTIONS ({access}, ", script)
    assert tables == 2
    return script


def on_spark(scripts):
    """The same on a cluster of two executor processes."""
    home = PEERS / "spark"
    environment = {
        **ENVIRONMENT,
        "JAVA_HOME": home / "lib/jvm",
        "SPARK_HOME": next(home.glob("lib/python3.*/site-packages/pyspark")),
        "SPARK_SCALA_VERSION": "2.13",
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
        "SPARK_LOCAL_DIRS": Path.cwd(),
        "PYSPARK_PYTHON": home / "bin/python",
        "PYTHONPATH": Path(__file__).parent,
        "TZ": "UTC",
    }
    options = {"env": environment, "stdin": subprocess.PIPE, "start_new_session": True}
    with open("spark.log", "w") as log:
        driver = Program(home / "bin/python").start(Path(__file__).with_name("spark_driver.py"), stderr=log, **options)
    try:
        print(json.dumps(list(map(statements, scripts))), file=driver.stdin, flush=True)
        line = driver.stdout.readline()
        assert line, Path("spark.log").read_text()[-3000:]
        assert_on_loopback(driver)
        answer = json.loads(line)
        assert answer["executors"] == 2
        driver.communicate(timeout=60)
        return answer["results"]
    finally:
        end(driver)
