from pathlib import Path

import pytest

from usv_dnn_supervisor.bridge.ledger.journal import COMPACT_BYTES, Journal


@pytest.mark.parametrize(
    "text", ["old\nnew\n", "old\nnew\ntor", "\ufeffnew", "old\r\nnew\r\n\r\n", "old\nnew\n\0\0"]
)
def test_the_last_whole_line_counts_and_a_torn_one_is_not_added_to(tmp_path, text):
    (tmp_path / "file").write_bytes(text.encode())
    journal = Journal(tmp_path / "file")
    assert journal.read() == "new"
    journal.write("newer")
    assert journal.read() == "newer"


def test_it_does_not_grow_without_end(tmp_path):
    journal = Journal(tmp_path / "new" / "file")
    for count in range(1000):
        journal.write(f"{count:200}")
    assert journal.path.stat().st_size < 1.1 * COMPACT_BYTES and journal.read().strip() == "999"


def test_a_full_disk_is_an_error_at_once():
    with pytest.raises(OSError, match="No space"):
        Journal(Path("/dev/full")).write("line")
