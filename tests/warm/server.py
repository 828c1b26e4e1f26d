"""`python server.py SOCKET`: import the libraries once, and fork for each command that sitecustomize.py hands over.

A fork that is given another copy of `rearing` imports that afresh. The server ends when its standard input does.
"""

import atexit
import gc
import json
import os
import pkgutil
import runpy
import select
import signal
import socket
import sys
import tempfile
import threading
import traceback
import weakref
from contextlib import suppress
from importlib import import_module, invalidate_caches
from importlib.machinery import PathFinder
from pathlib import Path

LIBRARIES = """
    jinja2 markdown_it matplotlib.backends.backend_agg matplotlib.backends.backend_pdf matplotlib.figure pandas
    mixedlm.inference.ddf mixedlm.models.lmer_fit fontTools.subset snakemake_executor_plugin_slurm
    pyarrow.compute pyarrow.dataset pyarrow.parquet pydantic.main requests rich.progress scipy.optimize scipy.stats
    snakemake.cli spacy spacy.lang.en torch typer wordfreq formulaic
    transformers.models.auto.modeling_auto transformers.models.auto.tokenization_auto
    transformers.models.bert.modeling_bert transformers.models.gpt2.modeling_gpt2
    transformers.models.opt.modeling_opt transformers.models.qwen3.modeling_qwen3
"""
NOT_IMPORTED = ("rearing.__main__", "rearing.workflow.paths", "rearing.runs.peer")  # They run, exit or are slow.


def warm_up():
    for name in LIBRARIES.split():
        import_module(name)
    for module in pkgutil.walk_packages(import_module("rearing").__path__, "rearing."):
        if module.name not in NOT_IMPORTED:
            import_module(module.name)

    from rearing.corpus.language import identify_language
    from rearing.corpus.parsed import blank_vocabulary
    from rearing.layout import shipped
    from rearing.settings import read_yaml

    identify_language("Each of these keeps what it has loaded.")
    blank_vocabulary()
    for file in (shipped() / "config.yaml", *shipped().glob("studies/*/*.yaml")):
        read_yaml(file)
    for finalizer in list(weakref.finalize._registry):  # or each fork would take torch's operators down as it ends
        finalizer.atexit = False


def become(call, streams):
    """Take on what a new process would have had from its caller."""
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdin = os.fdopen(0, closefd=False)
    sys.stdout = os.fdopen(1, "w", buffering=1, closefd=False)
    sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)
    os.chdir(call["folder"])
    os.environ.clear()
    os.environ.update(call["environment"])
    tempfile.tempdir = None
    sys.path[:] = [call["folder"] if call["argv"][0] == "-m" else str(Path(call["argv"][0]).parent), *call["path"]]
    invalidate_caches()
    if (found := PathFinder.find_spec("rearing")) and found.origin != sys.modules["rearing"].__file__:
        for name in [name for name in sys.modules if name.partition(".")[0] == "rearing"]:
            del sys.modules[name]
    # Otherwise all forks would draw alike, and a step that lacks a seed would seem to repeat itself.
    sys.modules["numpy"].random.seed()
    sys.modules["torch"].default_generator.seed()
    if threads := os.environ.get("OMP_NUM_THREADS"):
        sys.modules["torch"].set_num_threads(int(threads))


def run(argv):
    """Run a script or `-m MODULE` and give its exit code, without the second that Python takes to unload torch."""
    code = 0
    try:
        sys.argv = argv[argv[0] == "-m" :]
        if argv[0] == "-m":
            runpy.run_module(argv[1], run_name="__main__", alter_sys=True)
        else:
            runpy.run_path(argv[0], run_name="__main__")
    except SystemExit as stop:
        code = stop.code or 0
        if not isinstance(code, int):
            print(code, file=sys.stderr)
            code = 1
    except BaseException:
        traceback.print_exc()
        code = 1
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    return code


def attend(caller):
    """Run the caller's command in a child, pass signals down to it, and pass its exit code up."""
    streams, received = socket.recv_fds(caller, 1, 3)[1], caller.makefile("rb")
    call = json.loads(received.readline())
    if not (child := os.fork()):
        os.close(caller.detach())
        become(call, streams)
        os._exit(run(call["argv"]))

    def pass_signals():
        with suppress(OSError):
            while number := received.read(1):
                os.kill(child, number[0])
            os.kill(child, signal.SIGKILL)

    threading.Thread(target=pass_signals, daemon=True).start()
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    with suppress(OSError):
        caller.sendall(b"%d\n" % code)


def serve(address):
    gc.disable()
    warm_up()
    gc.freeze()
    gc.enable()
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        print("ready", flush=True)
        while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
            with listener.accept()[0] as caller:
                if not os.fork():
                    try:
                        listener.close()
                        attend(caller)
                    except BaseException:
                        traceback.print_exc()
                    os._exit(1)
            with suppress(ChildProcessError):
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass


if __name__ == "__main__":
    serve(sys.argv[1])
