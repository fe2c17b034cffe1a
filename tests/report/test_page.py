from pathlib import Path

from medaug.jobs.choose_best import ChooseBestJob
from medaug.jobs.quote_rows import QuoteRowsJob
from medaug.jobs.write_report import WriteReportJob


def test_only_the_examples_page_quotes_training_rows(create_study):
    study = create_study(labels=("<b>", "items"), notes=["2 test patients also occur in training."])
    report = study.write_inputs().run_jobs(ChooseBestJob, QuoteRowsJob, WriteReportJob).read_output("report")
    for shared_text in (report, study.read_output("answer"), Path("results/best/study/choice.json").read_text()):
        assert "Zorblat" not in shared_text and "mrn0" not in shared_text
    assert 'href="study.examples.html"' in report and "2 test patients also occur in training." in report
    assert "&lt;b&gt;" in report and "<b>" not in report
    assert "Zorblat <ins>! </ins>has a rash." in study.read_output("report_examples")


def test_class_scores_are_the_scorers(create_study):
    study = create_study(methods=(), errors={"none": (12, 24, 36)}, dataset={"folds": 2})
    report = study.write_inputs().run_jobs(ChooseBestJob, QuoteRowsJob, WriteReportJob).read_output("report")
    assert "<td>80.0 ± 10.0</td><td>80.0 ± 10.0</td>" in report.split("F1 of each class")[1]
    assert "out-of-fold validation predictions" in report
    assert "No method in this table edits text." in study.read_output("report_examples")


def test_the_templates_count_towards_the_fingerprint(create_study):
    job = WriteReportJob.from_plan(create_study().create_plan(), table="study")
    assert {file.path.name for file in job.external_files} == {"base.html", "examples.html", "report.html"}
