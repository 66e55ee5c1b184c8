"""How a delivery ended, for each recipient."""

from dataclasses import dataclass
from typing import Literal

State = Literal["sent", "failed", "unknown"]
# When a failure is tried again unasked: in this run after a pause, by the next run, or never.
Retry = Literal["soon", "next_run", "never"]


class RefusalError(Exception):
    """The server does not have the message."""

    def __init__(self, detail: str, retry: Retry) -> None:
        self.detail, self.retry = detail, retry


@dataclass(frozen=True)
class Outcome:
    recipient: str
    state: State
    detail: str = ""
    retry: Retry = "never"
    # Taken from the record: this run did not try the recipient.
    earlier: bool = False

    def __str__(self) -> str:
        when = " in an earlier run" if self.earlier else ""
        if self.state == "sent":
            return f"{self.recipient}: sent{when}."
        if self.state == "unknown":
            advice = "It may have arrived. If it did not, use --resend."
        elif self.retry == "never":
            advice = "Fix the cause, then use --resend."
        else:
            advice = "The next run tries again."
        return f"{self.recipient}: {self.state}{when}. {self.detail.rstrip('.')}. {advice}"


@dataclass(frozen=True)
class Delivery:
    """One outcome for each recipient. As text, it is a line for each."""

    outcomes: tuple[Outcome, ...]

    @property
    def complete(self) -> bool:
        """Whether the server has taken the message for everyone, in this run or an earlier one."""
        return all(outcome.state == "sent" for outcome in self.outcomes)

    def __str__(self) -> str:
        return "\n".join(map(str, self.outcomes))
