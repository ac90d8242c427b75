"""A real Slurm of one node, on loopback, in a folder of its own."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support import missing

CONFIG = """\
ClusterName=trial
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
MaxArraySize=5
ReturnToService=2
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=4000 Features=fast State=UNKNOWN
PartitionName=trial Nodes=ALL State=UP
"""


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def one_node_slurm():
    """Yields the environment in which Slurm's commands reach it."""
    if not shutil.which("slurmctld", path=f"{os.environ['PATH']}:/usr/sbin") or os.geteuid():
        missing("root, and Slurm (Debian: slurm-wlm and munge)")
    with TemporaryDirectory() as name, ExitStack() as daemons:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "key").write_bytes(os.urandom(128))
        (folder / "key").chmod(0o600)
        config = CONFIG.format(host="localhost", ports=(_free_port(), _free_port()), folder=folder)
        (folder / "slurm.conf").write_text(config)
        environment = os.environ | {
            "SLURM_CONF": str(folder / "slurm.conf"),
            "PATH": f"{os.environ['PATH']}:/usr/sbin",
        }

        def start(*words):
            daemon = daemons.enter_context(subprocess.Popen(words, env=environment))
            daemons.callback(daemon.terminate)

        files = (f"--{kind}-file={folder}/{kind}" for kind in ("key", "pid", "seed"))
        start("munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files)
        time.sleep(1)
        start("slurmctld", "-D")
        start("slurmd", "-D", "-N", "localhost")
        for _ in range(60):
            state = subprocess.run(
                ["sinfo", "-h", "-o", "%t"], env=environment, capture_output=True, text=True
            )
            if state.stdout.strip() == "idle":
                break
            time.sleep(1)
        else:
            raise TimeoutError(f"Slurm did not start: {state.stdout}{state.stderr}")
        yield environment
