import pytest

from donegate import process


def run(line, tmp_path, **options):
    return process.run(process.shell(line), cwd=str(tmp_path), **{"timeout": 60, **options})


@pytest.mark.parametrize("width", [6, 200])
def test_long_output_loses_its_middle_at_line_ends(tmp_path, width):
    done = run(f"seq -f '%0{width}g' 100000", tmp_path)
    lines = done.output.splitlines()
    assert done.cut and len(lines) <= process.LINE_LIMIT * 1.1
    assert (int(lines[0]), int(lines[-1])) == (1, 100_000)
    assert [line for line in lines if len(line) != width] == ["[... output cut ...]"]


def test_a_timeout_has_no_exit_code_and_keeps_the_output(tmp_path):
    done = run("echo started; sleep 600", tmp_path, timeout=2)
    assert (done.code, done.output) == (None, "started\n")


def test_a_closed_pipe_ends_its_writer_as_in_any_shell(tmp_path):
    assert run("yes | head -1", tmp_path).code == 141


def test_input_comes_from_a_file_and_errors_can_be_kept_apart(tmp_path):
    (tmp_path / "given").write_text("in\n")
    done = run("cat; echo oh >&2", tmp_path, stdin=str(tmp_path / "given"), merge_errors=False)
    assert (done.code, done.output, done.errors) == (0, "in\n", "oh\n")
