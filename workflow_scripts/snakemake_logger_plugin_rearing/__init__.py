"""Pass Snakemake's events on to `rearing run`. Snakemake finds this plugin by its package's name."""

from logging import LogRecord

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

FIELDS = {
    LogEvent.RESOURCES_INFO: ("cores", "nodes"),
    LogEvent.RUN_INFO: ("stats",),
    LogEvent.JOB_INFO: ("jobid", "rule_name", "threads", "output"),
    LogEvent.JOB_FINISHED: ("job_id",),
    LogEvent.JOB_ERROR: ("log", "rule_msg"),
    LogEvent.ERROR: ("exception", "msg"),
}


class LogHandler(LogHandlerBase):
    writes_to_stream = writes_to_file = has_formatter = needs_rulegraph = False
    has_filter = True  # Or else a profile's `quiet` would hold events back.

    def emit(self, record: LogRecord) -> None:
        if (event := getattr(record, "event", None)) in FIELDS:
            from rearing.workflow.notices import post  # Each Snakemake imports this module, and few use it.

            post(event, **{name: getattr(record, name, None) for name in FIELDS[event]})
