import os
import subprocess
import sys

KERNEL = """
from clinterm.base.files import cache_folder
from clinterm.base.kernels import kernel

@kernel
def double(x):
    return 2 * x

print(double(21), cache_folder())
"""


def test_it_starts_with_no_folder_to_write_to(tmp_path):
    """A file where each folder should be stops even the superuser."""
    (tmp_path / "__pycache__").touch()
    (tmp_path / "job.py").write_text(KERNEL)
    nowhere = str(tmp_path / "job.py" / "cache")
    names = ("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA", "CLINTERM_CACHE", "NUMBA_CACHE_DIR")
    environment = os.environ | dict.fromkeys(names, nowhere)
    done = subprocess.run(
        [sys.executable, tmp_path / "job.py"], env=environment, capture_output=True, text=True
    )
    answer, folder = done.stdout.split()
    assert answer == "42"
    assert "Set CLINTERM_CACHE" in done.stderr
    assert not os.path.lexists(folder)
