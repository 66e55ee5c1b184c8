"""Decision memos, approval reports and summary emails from a classifier's scores."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from reportgen.errors import InputError as InputError
from reportgen.errors import ReportWarning as ReportWarning
from reportgen.version import __version__ as __version__

if TYPE_CHECKING:
    from reportgen.analysis.core.policy import Policy as Policy
    from reportgen.report.approval.report import ApprovalReport as ApprovalReport
    from reportgen.report.approval.report import approval as approval
    from reportgen.report.batch.memos import write_memos as write_memos
    from reportgen.report.load import StoredResult as StoredResult
    from reportgen.report.load import load as load
    from reportgen.report.memo.report import Report as Report
    from reportgen.report.memo.report import analyze as analyze
    from reportgen.report.queue.report import Queue as Queue
    from reportgen.report.queue.report import apply as apply
    from reportgen.report.sklearn.estimators import from_estimator as from_estimator
    from reportgen.report.sklearn.scorer import payoff_scorer as payoff_scorer
    from reportgen.report.summary.digest import Digest as Digest
    from reportgen.report.summary.digest import digest as digest
    from reportgen.report.summary.report import Summary as Summary
    from reportgen.report.summary.report import summary as summary
    from reportgen.report.verify.report import Verification as Verification
    from reportgen.report.verify.report import verify as verify
    from reportgen.settings.payoff import Payoff as Payoff

# Each is imported on first use, so that the command starts quickly.
_HOMES = {
    "ApprovalReport": "report.approval.report",
    "Digest": "report.summary.digest",
    "digest": "report.summary.digest",
    "Payoff": "settings.payoff",
    "Policy": "analysis.core.policy",
    "Verification": "report.verify.report",
    "Queue": "report.queue.report",
    "Report": "report.memo.report",
    "StoredResult": "report.load",
    "load": "report.load",
    "Summary": "report.summary.report",
    "analyze": "report.memo.report",
    "apply": "report.queue.report",
    "from_estimator": "report.sklearn.estimators",
    "payoff_scorer": "report.sklearn.scorer",
    "summary": "report.summary.report",
    "approval": "report.approval.report",
    "verify": "report.verify.report",
    "write_memos": "report.batch.memos",
}

# Hidden from type checkers, which would take any misspelt name for one that __getattr__ supplies.
if not TYPE_CHECKING:
    __all__ = ["InputError", "ReportWarning", *_HOMES]

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'reportgen' has no attribute {name!r}")
        return getattr(import_module(f"reportgen.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
