import gzip
import io
import os
import random
import subprocess
import sys
import tarfile
import tempfile

import pytest
from Bio import bgzf

from randcore.sequences import FastaFile, encode, open_output, open_text, read_fasta, rereadable

TEXT = "".join(random.Random(1).choices("ACGT\n", k=20_000))
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


def read(source):
    with open_text(source) as file:
        return file.read()


def write(target, text=TEXT):
    with open_output(target) as file:
        file.write(text)


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz"])
def test_compression_is_recognised_by_content(suffix, tmp_path):
    path = tmp_path / f"text.{suffix}"
    write(path)
    assert path.stat().st_size < len(TEXT) / 2
    assert read(path) == read(path.rename(tmp_path / "text")) == TEXT


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz"])
def test_truncated_and_damaged_files_are_named_as_such(suffix, tmp_path):
    path = tmp_path / f"text.{suffix}"
    write(path)
    whole = path.read_bytes()
    for content, message in [
        (whole[:-500], "is truncated"),
        (whole[:-3], "is truncated"),
        (whole[:12] + b"\xff" * 50 + whole[62:], "is damaged"),
        (TEXT.encode(), "not compressed as named"),
    ]:
        path.write_bytes(content)
        with pytest.raises(ValueError, match=f"text.{suffix} .*{message}"):
            read(path)


def test_other_encodings_are_named_as_such():
    with pytest.raises(ValueError, match="is not UTF-8 text"):
        read(io.BytesIO(TEXT.encode("utf-16")))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_standard_input_is_read_and_left_open(pack, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(pack(b"\xef\xbb\xbfa\r\nb"))))
    assert read("-") == "a\nb"
    assert not sys.stdin.closed


@pytest.mark.parametrize("name", ["out.bed", "out.bed.gz"])
@pytest.mark.parametrize("failure", [ValueError, KeyboardInterrupt])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(name, failure, tmp_path):
    def fail(path):
        with open_output(path) as file:
            file.write(TEXT)
            raise failure

    write(tmp_path / name, "old")
    for path in (tmp_path / name, tmp_path / "new"):
        with pytest.raises(failure):
            fail(path)
    assert read(tmp_path / name) == "old"
    assert os.listdir(tmp_path) == [name]


def test_a_missing_folder_is_reported_under_the_given_name(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"out\.bed"):
        write(tmp_path / "absent" / "out.bed")


def test_open_files_are_written_and_left_open():
    text = io.StringIO()
    write(text, "é\n")
    assert text.getvalue() == "é\n"
    with tempfile.NamedTemporaryFile() as binary:
        write(binary, "é\n")
        binary.seek(0)
        assert binary.read() == "é\n".encode()


@posix
def test_links_and_permissions_survive(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to("real")
    write(link)
    assert link.is_symlink()
    assert (real.read_text(), real.stat().st_mode & 0o777) == (TEXT, 0o640)


@posix
def test_a_named_pipe_is_written_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write(pipe, "through")
        assert reader.read() == "through"
    assert pipe.is_fifo()


@posix
def test_redirected_standard_output_keeps_what_it_has(tmp_path):
    code = (
        "from randcore.sequences import open_output\n"
        "for name in ['-', '/dev/stdout', '/dev/fd/1']:\n"
        "    with open_output(name) as file: print(name, file=file)"
    )
    log = tmp_path / "log"
    log.write_text("before\n")
    with log.open("a") as output:
        subprocess.run([sys.executable, "-c", code], stdout=output, check=True)
    assert log.read_text().split() == ["before", "-", "/dev/stdout", "/dev/fd/1"]


def test_bgzip_cut_between_two_blocks_is_truncated(tmp_path):
    path = tmp_path / "text.gz"
    with bgzf.BgzfWriter(path) as file:
        file.write(TEXT * 8)
    assert read(path) == TEXT * 8
    whole = path.read_bytes()
    starts = [block[0] for block in bgzf.BgzfBlocks(io.BytesIO(whole))]
    assert len(starts) == 4
    for start in starts[1:]:
        path.write_bytes(whole[:start])
        for source in (path, io.BytesIO(whole[:start])):
            with pytest.raises(ValueError, match="is truncated"):
                read(source)


def test_plain_gzip_may_follow_bgzip(tmp_path):
    with bgzf.BgzfWriter(tmp_path / "text.gz") as file:
        file.write(TEXT)
    joined = (tmp_path / "text.gz").read_bytes() + gzip.compress(b"more")
    assert read(io.BytesIO(joined)) == TEXT + "more"


def test_an_open_file_is_decompressed_only_as_far_as_it_needs(tmp_path):
    write(tmp_path / "text.gz")
    write(tmp_path / "text")
    with gzip.open(tmp_path / "text.gz") as unpacked, open(tmp_path / "text.gz", "rb") as packed:
        assert read(unpacked) == read(packed) == TEXT
        assert not packed.closed
    with tarfile.open(tmp_path / "both.tar.gz", "w:gz") as archive:
        for name in ("text", "text.gz"):
            archive.add(tmp_path / name, name)
    for mode in ("r:gz", "r|gz"):
        with tarfile.open(tmp_path / "both.tar.gz", mode) as archive:
            assert [read(archive.extractfile(member)) for member in archive] == [TEXT] * 2


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a full device")
@pytest.mark.parametrize("text", ["short", TEXT], ids=len)
def test_a_full_disk_names_the_file(text):
    with pytest.raises(OSError, match=r"No space left.*/dev/full"):
        write("/dev/full", text)


def test_batches_of_a_long_file_add_up_to_its_encoding(monkeypatch):
    text = ">\n>a\nNNNN\n>a\nACGTac\n>empty\n>b\nGG\n>a#2\nT\n"
    whole = encode(read_fasta(io.StringIO(text)), mask_lowercase=True)
    for kept in (5, 100):
        monkeypatch.setattr("randcore.sequences._streaming._KEPT_LETTERS", kept)
        with rereadable(io.StringIO(text)) as path:
            batches = list(FastaFile(path, mask_lowercase=True).batches(4))
        assert not os.path.exists(path)
        assert [batch.lengths.tolist() for batch in batches] == [[0, 4], [6, 0], [2, 1]]
        assert sum((batch.names for batch in batches), ()) == whole.names
        assert [code for batch in batches for code in batch.codes] == whole.codes.tolist()
