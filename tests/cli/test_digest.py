"""Several settings files as one mail, and a routine run's silence on standard error."""

import json
from pathlib import Path

import pytest

import reportgen
from reportgen.cli.app import run
from tests.weeks import AS_OF, weeks

FILES = ["calm.toml", "drifted.toml"]
REPORT = 'data = "{}-*.csv"\nlabel = "fraud"\nscore = "p"\ndate = "day"\ncurrent_threshold = 0.05\n'


@pytest.fixture(autouse=True)
def two_reports(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, scores in (("calm", 0), ("drifted", 2)):
        frame = weeks(4, 400, scores=scores)
        frame[:500].to_csv(f"{name}-1.csv", index=False)
        frame[500:].to_csv(f"{name}-2.csv", index=False)
        Path(f"{name}.toml").write_text(REPORT.format(name))


def address(file, **email):
    table = "".join(f"{key} = {json.dumps(value)}\n" for key, value in email.items())
    Path(file).write_text(f"{Path(file).read_text()}[email]\n{table}")


def summary(*arguments):
    return run(["summary", *arguments, "--as-of", AS_OF])


def test_the_worst_comes_first():
    digest = reportgen.digest(*FILES, as_of=AS_OF)
    assert digest.subject == "Digest, week of Dec 28: 1 of 2 reports needs attention: drifted"
    reports = digest.to_dict()["reports"]
    assert [(each["name"], each["status"]) for each in reports] == [
        ("drifted", "alert"),
        ("calm", "on_track"),
    ]
    assert reports[1]["summary"] == reportgen.summary("calm.toml", as_of=AS_OF).to_dict()
    assert list(digest.figures()) == ["trend_1", "trend_2"] and "calm: periods" in digest.tables()


@pytest.mark.parametrize(("gate", "printed"), [("min_recall", "34.97%"), ("min_precision", "35%")])
def test_a_limit_adds_digits_only_to_its_own_measure(gate, printed):
    rows = [(1, 0.9, 3497), (1, 0.01, 6503), (0, 0.9, 1500), (0, 0.01, 88_500)]
    Path("exact-1.csv").write_text(
        "day,fraud,p,n\n" + "".join(f"2027-01-03,{y},{p},{n}\n" for y, p, n in rows)
    )
    Path("a.toml").write_text(f'{REPORT.format("exact")}count = "n"\n[gates]\n{gate} = "35%"\n')
    assert (
        f"**{printed}** of positive cases caught"
        in reportgen.digest("a.toml", "calm.toml", as_of=AS_OF).to_markdown()
    )


@pytest.mark.parametrize("files", [FILES[:1], FILES])
def test_a_routine_run_writes_nothing_to_standard_error(files, capsys):
    assert summary(*files, "-o", "s.json") == 0
    printed = capsys.readouterr()
    assert printed.err == "" and "Read 2 files as one table." in printed.out


def test_one_broken_report_does_not_silence_the_others(capsys):
    Path("calm-2.csv").write_text("day,p,fraud\n2027-01-01,secret,1\n")
    assert summary(*FILES, "-o", "s.html") == 2
    page = Path("s.html").read_text()
    assert "2 of 2 reports need attention: calm and drifted" in page and "secret" not in page
    assert "Error: calm: " in capsys.readouterr().err


def test_files_that_do_not_belong_together_are_refused(capsys):
    assert summary("calm-1.csv", "calm-2.csv") == summary("calm.toml", "calm.toml") == 2
    for file, to in zip(FILES, ("a@example.com", "b@example.com"), strict=True):
        address(file, host="mail.example.invalid", sender="r@example.com", to=to)
    assert summary(*FILES, "-o", "s.json") == 2
    assert "go to different people" in capsys.readouterr().err and not Path("s.json").exists()


@pytest.mark.external
def test_it_is_sent_once_and_again_when_missing_data_arrives(mail_server, capsys):
    server = mail_server()
    address("drifted.toml", **server.settings())
    Path("calm-2.csv").rename("late")
    assert summary(*FILES, "--send") == summary(*FILES[::-1], "--send") == 0
    assert set(server.copies.values()) == {1}
    Path("late").rename("calm-2.csv")
    assert summary(*FILES, "--send") == summary(*FILES, "--send") == 0
    assert set(server.copies.values()) == {2} and capsys.readouterr().err == ""
    # Each report's own record knows the policy that these runs saw.
    assert reportgen.summary("calm.toml", as_of=AS_OF).to_dict()["in_force"]["basis"] == "record"
