"""The frame of the command, tried with a stand-in for `segment`."""

import io
import os
import subprocess
import sys
import types
import warnings
from importlib.metadata import version
from pathlib import Path

import pytest

from randcore.cli import main
from randcore.cli.options import add_options, save_plot


def add_arguments(parser):
    parser.add_argument("input", nargs="*")
    add_options(parser, "output", "plot", "seed", "workers", "alphabet", "mask_lowercase")


@pytest.fixture
def call(monkeypatch, capsys, tmp_path):
    def call(run, *argv):
        command = types.SimpleNamespace(add_arguments=add_arguments, run=run)
        monkeypatch.setitem(sys.modules, "randcore.cli.segment", command)
        try:
            status = main(["segment", *argv])
        except SystemExit as exit:
            status = exit.code
        return status, capsys.readouterr().err

    monkeypatch.chdir(tmp_path)
    return call


def test_defaults_repeat_exactly_and_write_to_standard_output(call):
    seen = []
    assert call(seen.append) == (0, "")
    assert (seen[0].output, seen[0].seed, seen[0].workers) == ("-", 1, None)


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (ValueError("two\nlines"), 1, "error: two lines"),
        (FileNotFoundError(2, "No such file", "a.fa"), 1, "error: a.fa: No such file"),
        (MemoryError(), 1, "error: out of memory"),
        (KeyboardInterrupt(), 130, "interrupted"),
    ],
)
def test_a_failure_is_one_line(error, status, message, call):
    def run(_):
        raise error

    assert call(run) == (status, f"randcore: {message}\n")


def test_a_warning_is_one_line_and_no_failure(call):
    assert call(lambda _: warnings.warn("weak", stacklevel=1)) == (0, "randcore: warning: weak\n")


@pytest.mark.parametrize(
    ("argv", "status", "message"),
    [
        ("--workers 0", 2, "'0' is not a whole number of at least 1"),
        ("--seed x", 2, "'x' is not a whole number"),
        ("--colour", 2, "unrecognized arguments: --colour (see 'randcore segment --help')"),
        ("--plot figure", 2, "must end in one of .png"),
        ("-o absent/out.bed", 1, "there is no folder absent"),
        ("-o .", 1, "it is a folder"),
        ("in.fa -o ./in.fa", 1, "it is also an input"),
        ("-o ./a.png --plot a.png", 1, "are both a.png"),
        ("--output=", 1, "--output is empty"),
    ],
)
def test_bad_options_are_refused_before_any_work(argv, status, message, call):
    Path("in.fa").touch()
    found, text = call(pytest.fail, *argv.split())
    assert (found, text.count("\n")) == (status, 1)
    assert message in text


@pytest.mark.parametrize(("name", "magic"), [("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF")])
def test_a_plot_has_the_format_of_its_name(name, magic, call):
    def run(arguments):
        from matplotlib import pyplot

        pyplot.plot([1, 2])
        save_plot(arguments.plot)

    assert call(run, "--plot", name) == (0, "")
    assert Path(name).read_bytes().startswith(magic)


def test_help_lists_the_commands_without_importing_their_areas():
    command = [sys.executable, "-X", "importtime", "-m", "randcore", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert {"segment", "motifs", "scan"} <= set(result.stdout.split())
    assert "argparse" in result.stderr
    assert "randcore.sequences" not in result.stderr


def test_the_version_is_the_installed_one(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"randcore {version('randcore')}\n"


@pytest.mark.parametrize(("stream", "name"), [("stdin", "input"), ("stdout", "output")])
def test_a_closed_standard_stream_gets_one_line(stream, name, monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.StringIO("1\n2\n"))
    monkeypatch.setattr(sys, stream, None)
    assert main(["segment", "-"]) == 1
    assert capsys.readouterr().err.startswith(f"randcore: error: standard {name} is closed")


def test_messages_stay_out_of_the_results_when_standard_error_is_closed(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.StringIO("1\n2\n"))
    monkeypatch.setattr(sys, "stderr", None)
    assert main(["segment", "-"]) == 0
    assert capsys.readouterr().out.count("\n") == 1


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes")
def test_a_closed_pipe_ends_the_command_quietly():
    code = (
        "import sys, types; from randcore.cli import main\n"
        "def run(_):\n"
        "    while True: print('row')\n"
        "sys.modules['randcore.cli.scan'] = types.SimpleNamespace(add_arguments=id, run=run)\n"
        "sys.exit(main(['scan']))"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.skipif(os.name != "posix" or os.getuid() == 0, reason="needs permissions that bind")
def test_an_unwritable_folder_is_refused_before_any_work(call):
    Path("locked").mkdir(0o555)
    status, text = call(pytest.fail, "-o", "locked/out.bed")
    assert status == 1
    assert "cannot write locked/out.bed: Permission denied" in text


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_termination_leaves_the_old_file_and_no_other(tmp_path):
    code = (
        "import signal, sys, types; from randcore.cli import main\n"
        "from randcore.sequences import open_output\n"
        "def run(_):\n"
        "    with open_output('out'): signal.raise_signal(signal.SIGTERM)\n"
        "sys.modules['randcore.cli.scan'] = types.SimpleNamespace(add_arguments=id, run=run)\n"
        "sys.exit(main(['scan']))"
    )
    (tmp_path / "out").write_text("old")
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == 143
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
