import pyarrow.parquet as pq
from click.testing import CliRunner

from ray_wsd.cli.main import main


def run(*arguments):
    return CliRunner().invoke(main, ["propagate", *map(str, arguments)], catch_exceptions=False)


def test_several_corpora_follow_one_flag(annotated, seeds, write_seeds, tmp_path):
    more = write_seeds({"The bank was closed": "bank%1:06:00::"})
    result = run(annotated, "--seeds", seeds, more, "-o", tmp_path, "--cap", 7)
    assert result.exit_code == 0, result.output
    assert "Seeds: 21. Spans propagated: 7," in result.stdout


def test_a_mistake_gets_one_line(annotated, tmp_path):
    result = run(annotated, "--seeds", "semcorr", "-o", tmp_path / "out2")
    assert result.exit_code == 1
    assert result.stderr.startswith("Error: semcorr is not a corpus.")
    assert not (tmp_path / "out2").exists()


def test_a_ray_job_gives_what_one_process_gives(annotated, seeds, ray_head, tmp_path):
    arguments = [annotated, "--seeds", seeds, "--cap", 25, "-o"]
    assert run(*arguments, tmp_path / "here", "--no-ray").exit_code == 0
    job = ray_head.submit("--", "python", "jobs/propagate.py", *arguments, tmp_path / "there")
    assert job.returncode == 0, job.stdout
    assert "Propagating on Ray" in job.stdout
    assert pq.read_table(tmp_path / "there") == pq.read_table(tmp_path / "here")
