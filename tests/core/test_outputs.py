import os
import stat
import threading

import pytest

from medaug.core.errors import InputError
from medaug.core.outputs import check_output, write_output


def replace_output(path, content=b"new\n", overwrite=False):
    check_output(path, [], overwrite=overwrite)
    write_output(path, content)


def test_only_an_unedited_output_is_replaced_without_overwrite(tmp_path):
    path = tmp_path / "out.csv"
    replace_output(path, b"first\n")
    replace_output(path, b"second\n")
    path.write_bytes(b"second, corrected\n")
    with pytest.raises(InputError, match="out.csv exists.*--overwrite"):
        replace_output(path)
    assert path.read_bytes() == b"second, corrected\n"
    replace_output(path, overwrite=True)
    assert path.read_bytes() == b"new\n"


def test_a_read_only_file_and_an_input_are_never_replaced(tmp_path):
    replace_output(path := tmp_path / "out.csv")
    (tmp_path / "link.csv").symlink_to(path)
    for inputs in ([tmp_path / "link.csv"], [tmp_path]):
        with pytest.raises(InputError, match="is an input"):
            check_output(path, inputs, overwrite=True)
    path.chmod(0o444)
    with pytest.raises(InputError, match="read-only"):
        replace_output(path, overwrite=True)


def test_permissions_and_symbolic_links_survive(tmp_path):
    replace_output(target := tmp_path / "out.csv", b"old\n")
    target.chmod(0o600)
    (link := tmp_path / "link.csv").symlink_to(target)
    replace_output(link)
    assert link.is_symlink() and target.read_bytes() == b"new\n" and stat.S_IMODE(target.stat().st_mode) == 0o600


def test_a_fifo_is_written_to(tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    received = []
    reader = threading.Thread(target=lambda: received.append(path.read_bytes()), daemon=True)
    reader.start()
    replace_output(path)
    reader.join(10)
    assert received == [b"new\n"] and path.is_fifo()
