"""What ``init --preset`` suggests: each job's assumptions, and the payoffs that follow from them."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from reportgen.inputs.table import spellings
from reportgen.settings.presets import Preset


@dataclass(frozen=True)
class _Job:
    # Lines of TOML.
    settings: str
    assumptions: str
    payoff: str
    # The assumption that a column of amounts takes the place of, where the table has one.
    amount: str | None = None


_JOBS: dict[Preset, _Job] = {
    "fraud": _Job(
        """\
currency = "USD"
volume = 30000           # transactions in each period
period = "month"
capacity = "5%"          # the most that you can review
current_threshold = 0.5  # the threshold in use today
success_rate = "90%"     # how often a review stops the fraud that it is given
action_cost = "review_cost"
""",
        """\
average_loss = { value = 250, label = "the loss on a fraud" }
review_cost = { value = 6, range = [4, 10], label = "the cost of a review" }
goodwill = { value = 4, range = [1, 15], label = "the goodwill lost by troubling a good customer" }
""",
        """\
fn = "-average_loss"  # a fraud that gets through
fp = "-goodwill"  # a good transaction that is held up
""",
        "average_loss",
    ),
    "churn": _Job(
        """\
currency = "USD"
volume = 50000        # customers in each period
period = "quarter"
success_rate = "30%"  # how many of the churners that you contact then stay
action_cost = "offer + contact_cost"
budget = 500000       # the most to spend in a period
""",
        """\
future_revenue = { value = 1200, label = "the revenue from a customer who stays" }
margin = { value = "60%", range = ["50%", "70%"], label = "the margin" }
offer = { value = 40, range = [25, 60], label = "the cost of the offer" }
contact_cost = { value = 5, label = "the cost of a contact" }
""",
        """\
tp = "margin * future_revenue"  # a churner who stays
""",
        "future_revenue",
    ),
    "lending": _Job(
        """\
currency = "USD"
volume = 2500             # applications in each period
period = "month"
current_threshold = 0.15  # today's cutoff, which the swap set is against
max_bad_rate = "5%"       # the most approved loans that may go bad
""",
        """\
average_loan = { value = 8000, label = "the size of a loan" }
margin = { value = "8%", range = ["6%", "10%"], label = "the margin on a good loan" }
loss_given_default = { value = "45%", range = ["35%", "60%"], label = "the loss given default" }
""",
        """\
tn = "margin * average_loan"  # a good loan made
fn = "-loss_given_default * average_loan"  # a bad loan made
""",
        "average_loan",
    ),
    "screening": _Job(
        """\
volume = 10000      # patients in each period
period = "year"
min_recall = "90%"  # the least sensitivity; enough for advice, with no payoff
base_rate = "2%"    # the true prevalence, only if the sample's differs from it
""",
        """\
harm_of_a_miss = { value = 20, range = [10, 50], label = "the harm of a missed case, in needless referrals" }
""",
        """\
fp = -1  # a needless referral
fn = "-harm_of_a_miss"
""",
    ),
    "automation": _Job(
        """\
currency = "USD"
volume = 20000       # cases in each period
period = "month"
max_bad_rate = "2%"  # the highest error rate among the automated; enough for advice, with no payoff
confidence = "95%"   # how sure it must be that the limit holds on new cases
action_cost = "handling_cost"
""",
        """\
handling_cost = { value = 4, range = [3, 6], label = "the cost of a person handling a case" }
error_cost = { value = 30, range = [15, 80], label = "the cost of an automated error" }
""",
        """\
fn = "-error_cost"  # a wrong answer that nobody checks
""",
    ),
}


def preset_steps(
    preset: Preset, hints: str, amount: str | None, columns: Collection[str], quoted: Callable[[str], str]
) -> str:
    """Lines to uncomment. ``amount`` is a column as a formula names it, and ``quoted`` writes TOML text."""
    job = _JOBS[preset]
    # A formula reads a column of the same name, and an assumption may not hide one.
    assumptions = {
        name: line
        for line in job.assumptions.splitlines()
        if not spellings(name := line.partition(" ")[0], list(columns))
    }
    payoff = job.payoff
    if amount is not None and job.amount in assumptions:
        replaced = str(job.amount)
        del assumptions[replaced]
        payoff = re.sub(r'"(.*)"', lambda found: quoted(found[1].replace(replaced, amount)), payoff)

    def commented(lines: Iterable[str]) -> str:
        return "".join(f"# {line}\n" for line in lines)

    return (
        "# The figures below are placeholders. Remove the # from the lines that apply, and put in your own.\n"
        f"{commented(job.settings.splitlines())}{hints}\n"
        '# The memo says which of these matter most. Each also takes a source, as in source = "Finance".\n'
        f"# [assumptions]\n{commented(assumptions.values())}\n"
        "# What each outcome is worth, for one case and before any action_cost. Costs are negative.\n"
        "# Count each sum of money once, and not twice: as a loss, or as the gain of avoiding it.\n"
        f"# [payoff]\n{commented(payoff.splitlines())}"
    )
