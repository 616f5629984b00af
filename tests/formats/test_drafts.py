import os
import subprocess
import sys

from clinterm.base.files import atomic

WRITER = """
import sys, pathlib
from clinterm.base.files import atomic
with atomic(pathlib.Path(sys.argv[1])):
    print(flush=True)
    input()
"""


def write(path):
    with atomic(path) as draft:
        draft.write_text("gout")


def test_a_draft_is_cleared_once_its_writer_is_killed(tmp_path):
    command = [sys.executable, "-c", WRITER, tmp_path / "a.csv"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        write(tmp_path / "a.csv")
        assert len(list(tmp_path.glob(".*.partial"))) == 1
        writer.kill()
    write(tmp_path / "b.csv")
    assert not list(tmp_path.glob(".*"))


def test_another_machines_draft_is_cleared_only_when_old(put, tmp_path):
    old, fresh = (put(f".t[1].csv.00000000-1-{tag * 8}.partial", "letters") for tag in "ab")
    foreign = put(".download.partial", "not ours")
    os.utime(old, (0, 0))
    write(tmp_path / "t[1].csv")
    assert set(tmp_path.iterdir()) == {fresh, foreign, tmp_path / "t[1].csv"}
