"""Python runs this as it starts. It hands a `rearing` or `snakemake` command to server.py, and ends as that ends."""

import json
import os
import signal
import socket
import sys


def hand_over(address):
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(address)
        socket.send_fds(server, [b"."], [0, 1, 2])
        call = {"argv": sys.orig_argv[1:], "folder": os.getcwd(), "environment": dict(os.environ), "path": sys.path}  # noqa: PTH109
        server.sendall(json.dumps(call).encode() + b"\n")
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1):
            signal.signal(number, lambda number, _: server.send(bytes([number])))
        code = int(server.makefile().readline())
    if code < 0:
        if code != -signal.SIGKILL:
            signal.signal(-code, signal.SIG_DFL)
        signal.raise_signal(-code)
    os._exit(code)


program = next((word for word in sys.orig_argv[1:3] if word != "-m"), "")
address = os.environ.get("WARM_SERVER")
# A fork of the server would be no part of the Slurm job that asked for it.
if address and program.rpartition("/")[2] in ("rearing", "snakemake") and "SLURM_JOB_ID" not in os.environ:
    hand_over(address)
