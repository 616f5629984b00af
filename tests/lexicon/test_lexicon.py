import pickle

import pytest

import clinterm
from clinterm import ClintermError
from clinterm.base import archive
from clinterm.base.cache import cached
from clinterm.cli import main
from clinterm.lexicon.builtin import builtin
from clinterm.lexicon.lexicon import FORMAT, KIND, Lexicon
from clinterm.lexicon.loading import load
from clinterm.text.corpus import Corpus


def test_the_builtin_lexicon_knows_medical_words():
    corpus = Corpus(["The trabeculectomy and gonioscopy of her left eye were kindly arranged 12"])
    known = [word for word, yes in zip(corpus.words, builtin().knows(corpus), strict=True) if yes]
    assert {"trabeculectomy", "gonioscopy", "eye"} <= set(known)
    assert not {"The", "and", "of", "her", "were", "kindly", "12"} & set(known)
    assert known == list(filter(builtin().knows_word, corpus.words))


def test_the_builtin_lexicon_has_no_everyday_synonyms():
    junk = ["was", "he", "all", "combined", "parents", "sits", "at 10", "aids"]
    assert builtin().exact.find(junk).max() == -1


def test_the_packaged_names_give_no_codes():
    assert len(builtin()) > 50_000
    assert builtin().code_count == 0


def test_a_saved_lexicon_is_the_same_and_pickles_by_its_path(write, tmp_path):
    source = write("a.csv", "term,code,label", "Ménière disease,1,problem", "gout,2,problem")
    built, saved = clinterm.build_lexicon(source), clinterm.build_lexicon(source, tmp_path / "L")
    assert list(built) == list(saved) == list(pickle.loads(pickle.dumps(built)))
    assert len(pickle.dumps(saved)) < 500
    assert list(pickle.loads(pickle.dumps(saved))) == list(built)


def test_a_cut_off_or_inconsistent_lexicon_is_refused(write, tmp_path):
    path = tmp_path / "L"
    clinterm.build_lexicon(write("a.csv", "term,code,parent", "iritis,1,2", "uveitis,2,"), path)
    meta, arrays = archive.load(path, KIND, FORMAT)
    other = tmp_path / "other"
    other.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(ClintermError, match="damaged"):
        load(other)
    for name, array in arrays.items():
        archive.save(other, KIND, FORMAT, meta, {**arrays, name: array[:0]})
        with pytest.raises(ClintermError, match="damaged"):
            Lexicon.load(other)


def test_sources_are_cached_by_their_content(write):
    first = load(write("a.txt", "gout"))
    assert load(write("a.txt", "gout")).path == first.path
    assert [each.term for each in load(write("a.txt", "acne"))] == ["acne"]


def test_the_earlier_source_wins_a_shared_name(write):
    a, b = (write(f"{code}.csv", "term,code", f"gout,{code}") for code in "ab")
    assert [each.code for each in load([a, b])] == ["a", "b"]
    assert [each.code for each in load([load(b), a])] == ["b", "a"]


def test_a_damaged_cache_file_is_written_again(tmp_path, monkeypatch):
    monkeypatch.setenv("CLINTERM_CACHE", str(tmp_path))
    written = []

    def write(path):
        written.append(path)
        archive.save(path, "thing", 1, {"n": len(written)}, {})

    def fetch():
        return cached("thing", "key", write, lambda path: archive.load(path, "thing", 1)[0]["n"])

    assert fetch() == fetch() == 1
    written[0].write_bytes(b"CLINTERM")
    assert fetch() == 2


def test_build_and_lookup_commands(write, tmp_path, capsys):
    source, output = write("a.csv", "term,code", "anterior uveitis,U1"), tmp_path / "L"
    assert main(["lexicon", "build", str(source), "-o", str(source)]) == 2
    assert main(["lexicon", "build", str(source), "-o", str(output)]) == 0
    assert main(["lexicon", "lookup", "uveitis", "--lexicon", str(output)]) == 0
    assert capsys.readouterr().out.split()[1:4] == ["anterior", "uveitis", "U1"]
    assert main(["lexicon", "lookup", "gout", "--lexicon", str(tmp_path / "missing")]) == 1
