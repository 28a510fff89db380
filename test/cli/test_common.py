from promptdt_ros.cli.common import report


def test_a_report_shows_lists_as_words_and_each_record_on_its_own_line(capsys):
    failures = [{"task": "7", "pressed": ""}, {"task": "9", "pressed": "8"}]
    report({"rate": 1 / 3, "skills": ["a", "b"], "notes": [], "run": {"failures": failures}}, False)
    assert capsys.readouterr().out.splitlines() == [
        "rate: 0.3333",
        "skills: a, b",
        "notes: none",
        "run:",
        "  failures:",
        "    task 7, pressed none",
        "    task 9, pressed 8",
    ]
